package io.cleave.node.cluster.topology;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.model.control.ControlProtocol;
import io.cleave.model.control.ControlProtocol.Committed;
import io.cleave.model.control.ControlProtocol.Edits;
import io.cleave.model.control.ControlProtocol.Receipt;
import io.cleave.model.control.ControlProtocol.Report;
import io.cleave.model.control.ControlProtocol.Stage;
import io.cleave.model.control.ControlProtocol.Update;
import io.cleave.model.control.ControlProtocol.Watch;
import io.cleave.model.control.CopyRequest;
import io.cleave.model.control.CoreReport;
import io.cleave.model.control.Edit;
import io.cleave.model.control.RemapRequest;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.Node;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.concurrent.Signal;
import io.cleave.node.cluster.config.NodeFolder;
import io.cleave.node.cluster.config.NodeProperties;
import io.cleave.node.cluster.config.ServerProperties;
import io.cleave.node.cluster.config.Tls;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.stereotype.Component;

/** Watches and reports, each on a platform thread of its own: busy virtual threads must not make the node look dead. */
@Component
public final class ControlLink implements ControlPlane, SmartLifecycle {
    private static final Logger LOG = LoggerFactory.getLogger(ControlLink.class);
    private static final Duration RETRY_PAUSE = Duration.ofMillis(200);
    private static final Duration REPORT_TIMEOUT = Duration.ofSeconds(2);
    private static final Duration EDIT_TIMEOUT = Duration.ofSeconds(15);
    private static final Duration OFFER_INTERVAL = Duration.ofSeconds(3);

    private enum Contact {
        UNTRIED,
        HEARD,
        UNHEARD
    }

    private final LocalTopology topologies;
    private final ControlClient client;
    private final LeaderCalls calls;
    private final Node self;
    private final NodeVitals vitals;
    private final FileStore disk;
    private final String bootId = UUID.randomUUID().toString();
    private final ReportOutbox outbox = new ReportOutbox();
    private final List<Consumer<CoreReport>> listeners = new CopyOnWriteArrayList<>();
    private final Semaphore news = new Semaphore(0);
    private final CompletableFuture<Boolean> mayReport = new CompletableFuture<>();
    private volatile Contact contact = Contact.UNTRIED;
    private final Signal reported = new Signal();
    private volatile boolean running;
    private volatile Stage stage = Stage.RUNNING;
    private volatile boolean mayStop;
    private Deadline nextOffer = Deadline.now();

    public ControlLink(
            LocalTopology topologies,
            NodeProperties properties,
            ServerProperties server,
            NodeFolder folder,
            Tls tls,
            NodeVitals vitals,
            MeterRegistry meters)
            throws IOException {
        this.vitals = vitals;
        this.topologies = topologies;
        client = new ControlClient(properties, tls);
        calls = new LeaderCalls(client);
        disk = Files.getFileStore(folder.path());
        NodeProperties.Identity node = properties.node();
        InetAddress address = server.address().isAnyLocalAddress() && node.host() == null
                ? InetAddress.getLocalHost()
                : server.address();
        String host = Objects.requireNonNullElse(node.host(), address.getHostAddress());
        self = new Node(
                node.name(),
                folder.id(),
                host,
                server.port(),
                node.transportPort(),
                node.zone(),
                node.attributes(),
                node.roles(),
                true);
        Gauge.builder("cleave.topology.version", () -> topologies.current().version())
                .register(meters);
        Gauge.builder("cleave.control.connected", () -> contact == Contact.HEARD ? 1 : 0)
                .register(meters);
    }

    @Override
    public Topology edit(List<Edit> edits, Deadline deadline) {
        Edits request = new Edits(UUID.randomUUID().toString(), Watch.of(topologies.current()), edits);
        long version = calls.ask(ControlProtocol.EDIT_PATH, request, Committed.class, deadline)
                .version();
        Topology topology = topologies.await(
                version, deadline.orLater(Deadline.after(EDIT_TIMEOUT)).remaining());
        if (topology.version() < version) {
            throw new CleaveException(
                    ErrorCode.CONTROL_PLANE_UNAVAILABLE,
                    "the change was committed as topology %d, which has not reached this node".formatted(version));
        }
        return topology;
    }

    @Override
    public void report(CoreReport report) {
        listeners.forEach(listener -> listener.accept(report));
        if (outbox.put(report)) {
            news.release();
        }
    }

    @Override
    public void forget(CoreId core) {
        if (outbox.remove(core)) {
            news.release();
        }
    }

    /** Asks the control plane where another copy of a shard could go. */
    public ControlProtocol.Explanation explain(CoreId core, Deadline deadline) {
        return calls.ask(ControlProtocol.EXPLAIN_PATH, core, ControlProtocol.Explanation.class, deadline);
    }

    public RemapRequest.Reply remap(RemapRequest request, Deadline deadline) {
        return calls.ask(RemapRequest.PATH, request, RemapRequest.Reply.class, deadline);
    }

    /** Has a copy made, and says whether it is published by the deadline. Otherwise the operation goes on. */
    public boolean copy(CopyRequest request, Deadline deadline) {
        while (!calls.ask(CopyRequest.PATH, request, Boolean.class, deadline)) {
            if (deadline.hasPassed()) {
                return false;
            }
        }
        return true;
    }

    /** The listener hears each report of a core as it is made, and must not block. */
    public void onReport(Consumer<CoreReport> listener) {
        listeners.add(listener);
    }

    /** The latest report of each of this node's cores. */
    public List<CoreReport> reports() {
        return outbox.all();
    }

    /** Asks that other copies lead this node's shards, and waits until they do or no control plane can see to it. */
    void handOver(Deadline deadline) {
        stage = Stage.LEAVING;
        news.release();
        if (!reported.await(() -> mayStop || contact != Contact.HEARD, deadline)) {
            LOG.warn("Stopping although this node still leads shards: their replicas have not caught up");
        }
    }

    /** Whether the topology lists this node: as live, unless the control plane is out of reach. */
    public boolean hasJoined() {
        Node listed = topologies.current().nodes().get(self.name());
        return listed != null
                && stage == Stage.RUNNING
                && listed.folderId().equals(self.folderId())
                && switch (contact) {
                    case UNTRIED -> false;
                    case HEARD -> listed.equals(self);
                    case UNHEARD -> true;
                };
    }

    private void watch() {
        Trouble trouble = new Trouble("Watching the topology");
        while (running) {
            try {
                Watch asked = Watch.of(topologies.current());
                Update update = client.call(
                        ControlProtocol.WATCH_PATH,
                        asked,
                        Update.class,
                        ControlProtocol.WATCH_WAIT.plus(REPORT_TIMEOUT));
                try {
                    topologies.accept(asked, update);
                } finally {
                    mayReport.complete(true);
                }
                trouble.clear();
            } catch (IOException | RuntimeException failure) {
                trouble.noteAndPause(failure);
            }
        }
    }

    private void reportInTurn() {
        if (topologies.current().version() == 0) {
            // Peers dial a node as soon as it is listed, and it can answer them only once it knows its cluster.
            mayReport.join();
        }
        Trouble trouble = new Trouble("Reporting to the control plane");
        boolean complete = true;
        for (long sequence = 1; running; sequence++) {
            Stage told = stage;
            try {
                news.drainPermits();
                Receipt receipt = send(sequence, told, complete);
                complete = receipt.wantsComplete();
                mayStop = receipt.mayStop();
                if (told == Stage.GONE) {
                    running = false;
                }
                contact = Contact.HEARD;
                calls.heartbeatAnswered();
                reported.raise();
                trouble.clear();
                if (!complete && told == stage) {
                    var _ = news.tryAcquire(ControlProtocol.HEARTBEAT.toNanos(), TimeUnit.NANOSECONDS);
                }
            } catch (IOException | RuntimeException | InterruptedException failure) {
                complete = true;
                contact = Contact.UNHEARD;
                calls.heartbeatFailed(failure);
                reported.raise();
                if (failure instanceof CleaveException coded && coded.code() == ErrorCode.DATABASE_BEHIND) {
                    offerTopology();
                }
                trouble.noteAndPause(failure);
            }
        }
    }

    private void offerTopology() {
        if (nextOffer.hasPassed()) {
            nextOffer = Deadline.after(OFFER_INTERVAL);
            try {
                client.call(ControlProtocol.OFFER_PATH, topologies.offer(), Boolean.class, EDIT_TIMEOUT);
            } catch (CleaveException failure) {
                LOG.warn("Could not offer the topology: {}", failure.reason());
            }
        }
    }

    private Receipt send(long sequence, Stage told, boolean complete) throws IOException {
        ReportOutbox.Batch batch = outbox.take(complete);
        // Read after the reports, so that it is never older than the topology that they were made under.
        Watch topology = Watch.of(topologies.current());
        Report report = new Report(
                self,
                told,
                topology,
                bootId,
                sequence,
                complete,
                batch.cores(),
                batch.removed(),
                disk.getUsableSpace(),
                disk.getTotalSpace(),
                vitals.read());
        return client.call(ControlProtocol.REPORT_PATH, report, Receipt.class, REPORT_TIMEOUT);
    }

    @Override
    public void start() {
        running = true;
        Thread.ofPlatform().daemon().name("topology-watch").start(this::watch);
        Thread.ofPlatform().daemon().name("heartbeat").start(this::reportInTurn);
    }

    @Override
    public void stop() {
        // A last report spares this node's peers the wait for its silence.
        stage = Stage.GONE;
        news.release();
        reported.await(() -> !running || contact != Contact.HEARD, Deadline.after(REPORT_TIMEOUT));
        running = false;
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** Starts after the transport and stops before it, so that a node that reports can be reached. */
    @Override
    public int getPhase() {
        return DEFAULT_PHASE - 2000;
    }

    /** Logs a run of like failures once. */
    private static final class Trouble {
        private final String activity;
        private @Nullable String last;

        Trouble(String activity) {
            this.activity = activity;
        }

        void noteAndPause(Exception failure) {
            String reason = failure instanceof CleaveException coded ? coded.reason() : failure.toString();
            if (!reason.equals(last)) {
                LOG.warn("{} failed, and is being retried: {}", activity, reason);
                last = reason;
            }
            LockSupport.parkNanos(RETRY_PAUSE.toNanos());
        }

        void clear() {
            if (last != null) {
                LOG.info("{} works again", activity);
                last = null;
            }
        }
    }
}
