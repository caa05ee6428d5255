package io.cleave.node.shard.core;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.model.control.CoreReport;
import io.cleave.model.control.CoreReport.Phase;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Shard;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.concurrent.Job;
import io.cleave.node.cluster.concurrent.Signal;
import io.cleave.node.cluster.topology.ControlPlane;
import io.cleave.node.shard.build.CoreBuilder;
import io.cleave.node.shard.primary.Primary;
import io.cleave.node.shard.replica.Replica;
import io.cleave.node.shard.replication.ToPrimary;
import io.cleave.node.shard.role.NodeServices;
import io.cleave.node.shard.role.Role;
import io.cleave.node.shard.role.RoleContext;
import io.cleave.node.shard.role.RoleHost;
import io.cleave.node.storage.folder.CoreFolder;
import io.cleave.node.storage.index.Remapper;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.apache.lucene.util.IOUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One copy of one shard. A single job compares it with the topology and opens, changes or deletes it, so a first start,
 * a restart, a promotion and a repair are all the same path.
 */
final class Core implements RoleHost {
    private static final Logger LOG = LoggerFactory.getLogger(Core.class);
    /** A failure stands this long, so that the control plane can act on it before the core tries again. */
    private static final Duration FAILURE_PAUSE = Duration.ofSeconds(5);

    private static final Duration RETRY_DELAY = Duration.ofMillis(100);

    private record Failure(Phase phase, String reason, Deadline retryAt) {}

    /** Spares each request a search of the topology. */
    private record View(long version, @Nullable Shard shard) {}

    private final CoreId id;
    private final Path path;
    private final NodeServices node;
    private final ControlPlane controlPlane;
    private final Consumer<Core> onGone;
    private final Signal signal = new Signal();
    private final Job converging;
    private final CorruptionCheck corruptionCheck = new CorruptionCheck(this);
    private final AtomicReference<Deadline> promisedUntil = new AtomicReference<>(Deadline.now());

    private volatile View view = new View(-1, null);
    private volatile @Nullable Role role;
    private volatile @Nullable RoleContext roleContext;
    private volatile @Nullable Failure failure;
    private volatile long built;
    private volatile long fetched;
    private boolean wasInSync;
    private @Nullable CoreReport reported;

    Core(CoreId id, Path path, NodeServices node, ControlPlane controlPlane, Consumer<Core> onGone) {
        this.id = id;
        this.path = path;
        this.node = node;
        this.controlPlane = controlPlane;
        this.onGone = onGone;
        this.converging = new Job(id + " role", this::converge, (job, thrown) -> {
            if (shard() == null
                    || (thrown instanceof CleaveException coded && coded.code().callsForRerouting())) {
                job.wakeAfter(RETRY_DELAY);
            } else {
                fail(thrown);
            }
        });
    }

    /** The topology has changed. */
    void review() {
        converging.wake();
        signal.raise();
    }

    private void converge() throws IOException {
        Shard shard = shard();
        if (shard == null || !shard.copies().contains(localNode())) {
            remove();
            return;
        }
        boolean inSync = shard.inSync().contains(localNode());
        if (failure != null && !recover(shard, inSync)) {
            return;
        }
        Role current = role;
        if (roleContext != null && inSync && !wasInSync) {
            // The primary may hold a lease from before this copy was one of those that it had to ask.
            promise();
        }
        wasInSync = inSync;
        if (current != null && !current.fits(shard)) {
            endRole();
            current.handOver();
            closeRole();
            current = null;
        }
        if (current == null) {
            current = openRole(shard);
            role = current;
            signal.raise();
        }
        current.review();
        reportChanged();
    }

    private Role openRole(Shard shard) throws IOException {
        reportChanged();
        node.disk().makeRoom();
        CoreFolder folder = CoreFolder.open(path);
        RoleContext next = new RoleContext(this);
        if (roleContext == null && folder.holdsData()) {
            // Whatever this core promised before the process started is forgotten.
            promise();
        }
        roleContext = next;
        if (!shard.primary().equals(localNode())) {
            return new Replica(next, folder);
        }
        if (!folder.holdsData()) {
            if (shard.state().hasServed() || shard.inSync().size() > 1) {
                throw new IOException("the topology lists this copy as in sync, but %s holds no data".formatted(path));
            }
            CoreBuilder.build(next, folder, shard);
        }
        return Primary.open(next, folder, shard.term());
    }

    /** Says whether the core may be opened again. A copy that is out of sync starts from nothing; any other is kept. */
    private boolean recover(Shard shard, boolean inSync) throws IOException {
        closeRole();
        Failure failed = failure;
        if (failed != null && !failed.retryAt.hasPassed()) {
            reportChanged();
            if (inSync && !shard.primary().equals(localNode())) {
                // The primary of an idle shard would go on counting this copy.
                var _ = node.transport().send(shard.primary(), ToPrimary.GREET, id, FAILURE_PAUSE);
            }
            converging.wakeAt(failed.retryAt);
            return false;
        }
        if (!inSync) {
            deleteFiles();
        }
        failure = null;
        return true;
    }

    /** Absence alone deletes nothing: the topology must show that it knew this core, and has dropped it. */
    private void remove() throws IOException {
        closeRole();
        Topology topology = node.topologies().current();
        DocumentCollection collection = topology.collections().get(id.collectionId());
        Shard shard = topology.shard(id);
        if (shard != null && shard.copies().contains(localNode())) {
            converging.wake();
            return;
        }
        if (collection == null
                ? topology.deletedCollectionIds().contains(id.collectionId())
                : id.shard() < collection.nextShardId()) {
            deleteFiles();
        } else {
            LOG.warn("Keeping {}: the topology has no record of it", path);
        }
        converging.stop();
        synchronized (this) {
            controlPlane.forget(id);
        }
        onGone.accept(this);
    }

    private void deleteFiles() throws IOException {
        node.localFiles().withdrawUnder(path);
        CoreFolder.delete(path);
    }

    private void endRole() {
        RoleContext current = roleContext;
        if (current != null) {
            current.end();
        }
    }

    private void closeRole() {
        Role closing = role;
        role = null;
        endRole();
        // Nothing unsaved matters: the next role starts from the last commit and the log.
        IOUtils.closeWhileHandlingException(closing);
    }

    /** Stops for good and keeps the files. */
    void close() {
        converging.stop();
        endRole();
        converging.join();
        closeRole();
    }

    @Nullable
    Role presentRole() {
        return role;
    }

    /** The core's role, if it is of this kind or becomes so in a moment. */
    <R extends Role> R role(Class<R> kind, Duration patience) {
        Role current = role;
        if (!kind.isInstance(current) && mayBecome(kind)) {
            signal.await(() -> kind.isInstance(role) || !mayBecome(kind), Deadline.after(patience));
            current = role;
        }
        if (current == null || !kind.isInstance(current)) {
            Failure failed = failure;
            throw new CleaveException(
                    ErrorCode.UNAVAILABLE_SHARDS,
                    "core %s on %s %s"
                            .formatted(
                                    id,
                                    localNode(),
                                    failed == null ? "is not open in that role" : "has failed: " + failed.reason));
        }
        return kind.cast(current);
    }

    CorruptionCheck corruptionCheck() {
        return corruptionCheck;
    }

    private boolean mayBecome(Class<? extends Role> kind) {
        Shard shard = shard();
        return failure == null
                && shard != null
                && shard.copies().contains(localNode())
                && kind.isAssignableFrom(shard.primary().equals(localNode()) ? Primary.class : Replica.class);
    }

    private String localNode() {
        return node.topologies().localNode();
    }

    @Override
    public CoreId id() {
        return id;
    }

    @Override
    public NodeServices node() {
        return node;
    }

    @Override
    public @Nullable Shard shard() {
        Topology topology = node.topologies().current();
        View seen = view;
        if (seen.version != topology.version()) {
            seen = new View(topology.version(), topology.shard(id));
            view = seen;
        }
        return seen.shard;
    }

    @Override
    public Signal signal() {
        return signal;
    }

    @Override
    public synchronized void reportChanged() {
        Shard shard = shard();
        if (shard == null || !shard.copies().contains(localNode())) {
            return;
        }
        Role current = role;
        Failure failed = failure;
        CoreReport report = current != null && failed == null
                ? current.report()
                : new CoreReport(
                        id,
                        failed == null ? Phase.STARTING : failed.phase,
                        shard.term(),
                        new CoreReport.Size(built, 0, 0, 0, false),
                        null,
                        failed == null ? null : failed.reason);
        report = report.withFetched(fetched);
        if (!report.equals(reported)) {
            reported = report;
            controlPlane.report(report);
        }
    }

    @Override
    public void reportFetched(long bytes) {
        fetched = bytes;
        reportChanged();
    }

    @Override
    public void reportBuilt(long documents) {
        built = documents;
        reportChanged();
    }

    @Override
    public void fail(Throwable thrown) {
        if (thrown instanceof CleaveException refusal && Remapper.isMisfit(refusal)) {
            failure = new Failure(Phase.REFUSING, refusal.reason(), Deadline.after(FAILURE_PAUSE));
        } else {
            LOG.error("Core {} has failed", id, thrown);
            node.localFiles().distrustUnder(path);
            failure = new Failure(Phase.FAILED, thrown.toString(), Deadline.after(FAILURE_PAUSE));
        }
        review();
    }

    @Override
    public Deadline promisedUntil() {
        return promisedUntil.get();
    }

    @Override
    public void promise() {
        promisedUntil.accumulateAndGet(Deadline.after(RoleContext.LEASE), Deadline::orLater);
    }
}
