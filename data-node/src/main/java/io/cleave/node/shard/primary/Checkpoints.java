package io.cleave.node.shard.primary;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.node.cluster.concurrent.Job;
import io.cleave.node.shard.role.LedgerExpiry;
import io.cleave.node.shard.role.RoleContext;
import io.cleave.node.storage.folder.Checkpoint;
import io.cleave.node.storage.folder.CommitMark;
import io.cleave.node.storage.folder.Manifest;
import io.cleave.node.storage.index.SettlingPolicy;
import io.cleave.node.storage.index.ShardIndex;
import io.cleave.node.storage.ledger.Ledger;
import io.cleave.node.storage.log.Log;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.lucene.index.DirectoryReader;

/** Makes a primary's checkpoints: one for searches and replicas after each refresh interval, and a durable one now and then. */
final class Checkpoints {
    private final RoleContext roleContext;
    private final ShardIndex index;
    private final SettlingPolicy mergePolicy;
    private final ReplicationSource replicationSource;
    private final Log log;
    private final Ledger ledger;
    private final Consumer<Checkpoint> listener;
    private final KeyLocks keyLocks;
    private final Replicas replicas;
    private final RefreshPace pace;
    private final Job refreshing;
    private final Job committing;
    private final LedgerExpiry ledgerExpiry;
    private final Object commitLock = new Object();

    private volatile boolean started;

    private long committedSequence = -1;

    Checkpoints(
            RoleContext roleContext,
            RecoveredCore core,
            KeyLocks keyLocks,
            Replicas replicas,
            Consumer<Checkpoint> listener) {
        this.roleContext = roleContext;
        this.index = core.index();
        this.mergePolicy = core.mergePolicy();
        this.replicationSource = core.replicationSource();
        this.ledger = core.ledger();
        this.listener = listener;
        this.log = replicationSource.journal().log();
        this.keyLocks = keyLocks;
        this.replicas = replicas;
        this.pace = new RefreshPace(roleContext);
        this.refreshing = roleContext.job("refresh", this::refresh);
        this.ledgerExpiry = new LedgerExpiry(
                roleContext, () -> List.of(ledger, replicationSource.journal().committedLedger()));
        this.committing = roleContext.job("commit", this::commit);
    }

    /** Makes the first checkpoint. Until then nothing is scheduled. */
    void start() throws IOException {
        started = true;
        refresh();
    }

    /** Lucene or the log has changed. */
    void schedule() {
        if (started) {
            boolean pressed = roleContext.node().budget().isOverdrawn()
                    || replicationSource.journal().commitDelay(pace.interval()).isZero();
            refreshing.wakeAfter(pressed ? Duration.ZERO : pace.delay(index.unrefreshedBytes()));
        }
    }

    /** A search is about to use the latest checkpoint, here or on a replica. */
    void beforeSearch() {
        boolean resting = pace.isResting();
        if (resting) {
            roleContext.perform(() -> refreshThrough(log.last()));
        }
        pace.searched();
        if (resting && !covers(log.last())) {
            schedule();
        }
    }

    /** The refresh interval may have changed, and log that was kept for a reshard or a replica may be free. */
    void review() {
        if (started && replicationSource.journal().holdsCommittedLog()) {
            committing.wakeAfter(RoleContext.LEASE);
        }
        if (pace.review()) {
            schedule();
        }
    }

    RefreshPace pace() {
        return pace;
    }

    boolean covers(long position) {
        Checkpoint latest = replicationSource.latest().peek();
        return latest != null && latest.position() >= position;
    }

    /** Returns once a checkpoint holds every write up to the position. Callers that come together share one refresh. */
    void refreshThrough(long position) throws IOException {
        if (!covers(position)) {
            synchronized (this) {
                if (!covers(position)) {
                    refresh();
                }
            }
        }
    }

    synchronized void refresh() throws IOException {
        roleContext.node().disk().makeRoom();
        // Read first: a write is logged after it is indexed, so the reader will hold all that the log holds now.
        long position = log.last();
        mergePolicy.setResting(pace.isResting());
        DirectoryReader reader = index.reopen();
        Checkpoint previous = replicationSource.latest().peek();
        Manifest manifest;
        try {
            if (previous != null && previous.reader().equals(reader) && previous.position() == position) {
                return;
            }
            awaitIndexedCommitted();
            manifest = Manifest.of(
                    Checkpoint.segmentsOf(reader),
                    reader.directory(),
                    previous == null ? List.of() : previous.manifest().files());
            reader.incRef();
        } finally {
            reader.decRef();
        }
        Checkpoint made = new Checkpoint(replicationSource.latest().sequence() + 1, position, reader, manifest);
        roleContext.node().budget().segments().count(reader);
        replicationSource.latest().replace(made);
        roleContext.node().localFiles().offer(replicationSource.folder(), manifest.files());
        replicas.links().forEach(ReplicaLink::sendCheckpoint);
        listener.accept(made);
        committing.wakeAfter(replicationSource.journal().commitDelay(pace.interval()));
        roleContext.changed();
        roleContext.owner().reportChanged();
    }

    /** Segments may hold writes that are not even logged yet. Those could still be lost, so nothing may show them. */
    private void awaitIndexedCommitted() throws IOException {
        keyLocks.awaitOpen();
        replicas.commit(log.last(), Deadline.NEVER);
    }

    /** Makes the latest checkpoint, at least, durable, and frees the log up to it. */
    void commit() throws IOException {
        synchronized (commitLock) {
            Checkpoint latest = replicationSource.latest().peek();
            if (latest != null && latest.sequence() != committedSequence) {
                commit(latest);
            }
            replicationSource.journal().free(() -> Math.min(roleContext.logNeededAfter(log), replicas.neededAfter()));
        }
        roleContext.owner().reportChanged();
    }

    private void commit(Checkpoint latest) throws IOException {
        roleContext.node().disk().makeRoom();
        // At the checkpoint's position and no later: a core that starts from that one needs the log after it.
        CommitMark mark = replicationSource.journal().markAt(latest.position());
        Map<String, String> commitData = mark.addTo(index.commitData());
        mergePolicy.describeIn(commitData);
        index.writer().setLiveCommitData(commitData.entrySet(), false);
        index.writer().prepareCommit();
        awaitIndexedCommitted();
        index.writer().commit();
        committedSequence = latest.sequence();
        replicationSource.journal().committed(mark);
        ledgerExpiry.schedule();
    }

    /** Waits for a refresh under way, which the end of the role cuts short. */
    void stop() {
        refreshing.stop();
        committing.stop();
        ledgerExpiry.stop();
        synchronized (commitLock) {
            synchronized (this) {
                started = false;
            }
        }
    }
}
