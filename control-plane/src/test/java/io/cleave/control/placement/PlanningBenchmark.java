package io.cleave.control.placement;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.control.ControlPlane;
import io.cleave.control.leader.Leader;
import io.cleave.control.testing.Postgres;
import io.cleave.model.control.ControlProtocol;
import io.cleave.model.control.ControlProtocol.Report;
import io.cleave.model.control.ControlProtocol.Update;
import io.cleave.model.control.ControlProtocol.Watch;
import io.cleave.model.control.Edit;
import io.cleave.model.control.Vitals;
import io.cleave.model.definition.Definition;
import io.cleave.model.topology.Node;
import io.cleave.model.topology.TopologyChange;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.json.JsonMapper;

/** Measures the control plane of a large cluster. {@code ./cleave bench planning} runs it; the test suite does not. */
class PlanningBenchmark {
    private static final int CHANGES = 15;

    @Test
    void redistribution() {
        Scene scene = LargeCluster.withCollections(5000);
        for (int run = 1; run <= 3; run++) {
            long started = System.nanoTime();
            Map<String, List<Move>> moves =
                    Redistribution.plan(scene.survey(), scene.collections(), true, Evenness.FULL);
            System.out.printf(
                    "Redistribution of 100,000 cores on 500 nodes, run %d: %.0f ms, %d moves (lower bound %d), %d hand-overs%n",
                    run,
                    millisSince(started),
                    RedistributionTest.count(moves, Move.Kind.CORE),
                    RedistributionTest.lowerBound(scene),
                    RedistributionTest.count(moves, Move.Kind.LEAD));
            assertThat(moves).isNotEmpty();
        }
    }

    @Test
    void oneChangeReachesEveryNode(@TempDir Path folder) throws InterruptedException, TimeoutException {
        // The rounds of ten only warm the JVM up.
        for (int collections : new int[] {10, 10, 10, 50, 5000}) {
            try (ControlPlane controlPlane = new ControlPlane(folder, Postgres.newDatabase()).awaitReady()) {
                measure(controlPlane, LargeCluster.withCollections(collections), collections > 10);
            }
        }
    }

    private static void measure(ControlPlane controlPlane, Scene scene, boolean shown)
            throws InterruptedException, TimeoutException {
        // Each node claims the control plane's own port, so that a slow one is never taken for a killed process.
        int port = controlPlane.request("/").build().uri().getPort();
        List<Node> nodes = scene.draft.topology().nodes().values().stream()
                .map(node ->
                        new Node(node.name(), node.folderId(), node.host(), port, port, node.zone(), Map.of(), true))
                .toList();
        controlPlane.bean(Leader.class).activeLeader().decide(draft -> {
            nodes.forEach(draft::put);
            scene.collections().forEach(draft::put);
            return draft;
        });
        Phaser arrivals = new Phaser(nodes.size() + 1);
        Watch start = Watch.of(controlPlane.topology());
        for (Node node : nodes) {
            AtomicReference<Watch> held = new AtomicReference<>(start);
            Thread.startVirtualThread(() -> untilClosed(() -> watch(controlPlane, held, arrivals)));
            Thread.startVirtualThread(() -> untilClosed(() -> beat(controlPlane, node, held.get())));
        }
        double[] committed = new double[CHANGES];
        double[] reached = new double[CHANGES];
        for (int change = 0; change < CHANGES; change++) {
            LockSupport.parkNanos(ControlProtocol.HEARTBEAT.toNanos());
            long started = System.nanoTime();
            Definition next = new Definition(change + 2, 1, Map.of(), Map.of("change", change), Map.of());
            assertThat(controlPlane.edit(new Edit.Redefine("c0", next)).status())
                    .isEqualTo(200);
            committed[change] = millisSince(started);
            arrivals.awaitAdvanceInterruptibly(arrivals.arrive(), 1, TimeUnit.MINUTES);
            reached[change] = millisSince(started);
        }
        Arrays.sort(committed);
        Arrays.sort(reached);
        if (shown) {
            System.out.printf(
                    "One change among %,d collections on PostgreSQL: answered in %.0f ms (median); on all 500 nodes in %.0f ms (median), %.0f ms (worst of %d)%n",
                    scene.collections().size(),
                    committed[CHANGES / 2],
                    reached[CHANGES / 2],
                    reached[CHANGES - 1],
                    CHANGES);
        }
    }

    private static boolean watch(ControlPlane controlPlane, AtomicReference<Watch> held, Phaser arrivals) {
        ControlPlane.Reply reply = controlPlane.asNode(ControlProtocol.WATCH_PATH, held.get());
        if (reply.status() == 200) {
            for (TopologyChange change :
                    JsonMapper.shared().readValue(reply.text(), Update.class).changes()) {
                held.set(new Watch(held.get().clusterId(), change.version(), change.hash()));
                if (!change.collections().isEmpty()) {
                    arrivals.arrive();
                }
            }
        }
        return reply.status() == 200;
    }

    private static boolean beat(ControlPlane controlPlane, Node node, Watch held) {
        LockSupport.parkNanos(ControlProtocol.HEARTBEAT.toNanos());
        Report heartbeat = new Report(
                node,
                ControlProtocol.Stage.RUNNING,
                held,
                "boot",
                System.nanoTime(),
                false,
                List.of(),
                List.of(),
                1L << 40,
                1L << 41,
                new Vitals(32L << 30, 0, Map.of()));
        return controlPlane.asNode(ControlProtocol.REPORT_PATH, heartbeat).status() == 200;
    }

    private static void untilClosed(BooleanSupplier call) {
        try {
            boolean served = true;
            while (served) {
                served = call.getAsBoolean();
            }
        } catch (CompletionException | IllegalStateException closed) {
            // The round is over.
        }
    }

    private static double millisSince(long nanos) {
        return (System.nanoTime() - nanos) / 1e6;
    }
}
