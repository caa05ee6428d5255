package io.cleave.simulation.cluster;

import io.cleave.control.decision.Editor;
import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.concurrent.Futures;
import io.cleave.model.control.ControlProtocol;
import io.cleave.model.control.ControlProtocol.Report;
import io.cleave.model.control.ControlProtocol.Stage;
import io.cleave.model.control.ControlProtocol.Watch;
import io.cleave.model.control.CoreReport;
import io.cleave.model.control.Edit;
import io.cleave.model.control.Vitals;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.Node;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.concurrent.Signal;
import io.cleave.node.cluster.topology.ControlPlane;
import io.cleave.node.cluster.topology.LocalTopology;
import io.cleave.simulation.machine.Host;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.lucene.util.IORunnable;

/** A node's watch and heartbeat, over the simulated network. Each report is complete. */
final class SimulatedControlLink implements ControlPlane {
    private static final Duration RETRY_PAUSE = Duration.ofMillis(200);
    private static final long DISK_BYTES = 100L << 30;

    private final SimulatedCluster cluster;
    private final LocalTopology topologies;
    private final Node self;
    private final String bootId;
    private final Map<CoreId, CoreReport> reports = new LinkedHashMap<>();
    private final Signal changed = new Signal();
    private boolean hasNews;
    private long sequence;

    SimulatedControlLink(SimulatedCluster cluster, LocalTopology topologies) {
        this.cluster = cluster;
        this.topologies = topologies;
        self = new Node(
                topologies.localNode(), topologies.folderId(), topologies.localNode(), 0, 0, "default", Map.of(), true);
        bootId = Long.toString(cluster.scheduler.random().nextLong());
    }

    void start(Host host) {
        host.start(() -> repeat(this::watch));
        host.start(() -> {
            topologies.await(1, Duration.ofDays(1));
            repeat(this::sendReport);
        });
    }

    private void repeat(IORunnable call) {
        while (true) {
            try {
                call.run();
            } catch (CleaveException failure) {
                if (failure.code() != ErrorCode.CONTROL_PLANE_UNAVAILABLE) {
                    throw failure;
                }
                cluster.scheduler.sleep(RETRY_PAUSE);
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        }
    }

    private void watch() throws IOException {
        Watch asked = Watch.of(topologies.current());
        topologies.accept(asked, Futures.await(cluster.controlPlane.watch(self.name(), asked.version())));
    }

    private void sendReport() {
        hasNews = false;
        Futures.await(cluster.controlPlane.report(new Report(
                self,
                Stage.RUNNING,
                Watch.of(topologies.current()),
                bootId,
                ++sequence,
                true,
                List.copyOf(reports.values()),
                List.of(),
                DISK_BYTES,
                DISK_BYTES,
                new Vitals(1L << 30, 0, Map.of()))));
        changed.await(() -> hasNews, Deadline.after(ControlProtocol.HEARTBEAT));
    }

    @Override
    public Topology edit(List<Edit> edits, Deadline deadline) {
        long version = Futures.await(cluster.controlPlane.decide(
                self.name(), (draft, membership) -> edits.forEach(new Editor(draft, membership)::apply)));
        if (topologies.await(version, Duration.ofSeconds(15)).version() < version) {
            throw new CleaveException(ErrorCode.CONTROL_PLANE_UNAVAILABLE, "the change has not reached this node");
        }
        return topologies.current();
    }

    /** No simulated disk ever fails, so no core has a reason to. */
    @Override
    public void report(CoreReport report) {
        if (report.failure() != null) {
            cluster.scheduler.fail(new AssertionError(
                    "%s has failed on %s: %s".formatted(report.core(), self.name(), report.failure())));
        }
        reports.put(report.core(), report);
        hasNews = true;
        changed.raise();
    }

    @Override
    public void forget(CoreId core) {
        reports.remove(core);
        hasNews = true;
        changed.raise();
    }
}
