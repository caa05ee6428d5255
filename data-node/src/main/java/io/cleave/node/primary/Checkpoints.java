package io.cleave.node.primary;

import io.cleave.node.concurrent.Deadline;
import io.cleave.node.concurrent.Job;
import io.cleave.node.index.SettlingPolicy;
import io.cleave.node.index.ShardIndex;
import io.cleave.node.ledger.Ledger;
import io.cleave.node.log.Log;
import io.cleave.node.role.Forgetting;
import io.cleave.node.role.Tenure;
import io.cleave.node.store.Checkpoint;
import io.cleave.node.store.CommitMark;
import io.cleave.node.store.Manifest;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.lucene.index.DirectoryReader;

/** Makes a primary's checkpoints: one for searches and replicas after each refresh interval, and a durable one now and then. */
final class Checkpoints {
    private final Tenure tenure;
    private final ShardIndex index;
    private final SettlingPolicy mergePolicy;
    private final Shipment shipment;
    private final Log log;
    private final Ledger ledger;
    private final Consumer<Checkpoint> listener;
    private final Claims claims;
    private final Replicas replicas;
    private final RefreshPace pace;
    private final Job refreshing;
    private final Job committing;
    private final Forgetting forgetting;
    private final Object commitLock = new Object();

    private volatile boolean started;

    private long committedSequence = -1;

    Checkpoints(Tenure tenure, Recovered core, Claims claims, Replicas replicas, Consumer<Checkpoint> listener) {
        this.tenure = tenure;
        this.index = core.index();
        this.mergePolicy = core.mergePolicy();
        this.shipment = core.shipment();
        this.ledger = core.ledger();
        this.listener = listener;
        this.log = shipment.journal().log();
        this.claims = claims;
        this.replicas = replicas;
        this.pace = new RefreshPace(tenure);
        this.refreshing = tenure.job("refresh", this::refresh);
        this.forgetting =
                new Forgetting(tenure, () -> List.of(ledger, shipment.journal().committedLedger()));
        this.committing = tenure.job("commit", this::commit);
    }

    /** Makes the first checkpoint. Until then nothing is scheduled. */
    void start() throws IOException {
        started = true;
        refresh();
    }

    /** Lucene or the log has changed. */
    void schedule() {
        if (started) {
            boolean pressed = tenure.node().budget().isOverdrawn()
                    || shipment.journal().commitDelay(pace.interval()).isZero();
            refreshing.wakeAfter(pressed ? Duration.ZERO : pace.delay(index.unrefreshedBytes()));
        }
    }

    /** A search is about to use the latest checkpoint, here or on a replica. */
    void beforeSearch() {
        boolean resting = pace.isResting();
        if (resting) {
            tenure.perform(() -> refreshThrough(log.last()));
        }
        pace.searched();
        if (resting && !covers(log.last())) {
            schedule();
        }
    }

    /** The refresh interval may have changed, and log that was kept for a reshard or a replica may be free. */
    void review() {
        if (started && shipment.journal().holdsCommittedLog()) {
            committing.wakeAfter(Tenure.LEASE);
        }
        if (pace.review()) {
            schedule();
        }
    }

    RefreshPace pace() {
        return pace;
    }

    boolean covers(long position) {
        Checkpoint latest = shipment.latest().peek();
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
        tenure.node().disk().makeRoom();
        // Read first: a write is logged after it is indexed, so the reader will hold all that the log holds now.
        long position = log.last();
        mergePolicy.setResting(pace.isResting());
        DirectoryReader reader = index.reopen();
        Checkpoint previous = shipment.latest().peek();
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
        Checkpoint made = new Checkpoint(shipment.latest().sequence() + 1, position, reader, manifest);
        tenure.node().budget().segments().count(reader);
        shipment.latest().replace(made);
        tenure.node().localFiles().offer(shipment.folder(), manifest.files());
        replicas.links().forEach(ReplicaLink::sendCheckpoint);
        listener.accept(made);
        committing.wakeAfter(shipment.journal().commitDelay(pace.interval()));
        tenure.changed();
        tenure.owner().reportChanged();
    }

    /** Segments may hold writes that are not even logged yet. Those could still be lost, so nothing may show them. */
    private void awaitIndexedCommitted() throws IOException {
        claims.awaitOpen();
        replicas.commit(log.last(), Deadline.NEVER);
    }

    /** Makes the latest checkpoint, at least, durable, and frees the log up to it. */
    void commit() throws IOException {
        synchronized (commitLock) {
            Checkpoint latest = shipment.latest().peek();
            if (latest != null && latest.sequence() != committedSequence) {
                commit(latest);
            }
            shipment.journal().free(() -> tenure.isSource() ? Long.MIN_VALUE : replicas.neededAfter());
        }
        tenure.owner().reportChanged();
    }

    private void commit(Checkpoint latest) throws IOException {
        tenure.node().disk().makeRoom();
        // At the checkpoint's position and no later: a core that starts from that one needs the log after it.
        CommitMark mark = shipment.journal().markAt(latest.position());
        Map<String, String> commitData = mark.addTo(index.commitData());
        mergePolicy.describeIn(commitData);
        index.writer().setLiveCommitData(commitData.entrySet(), false);
        index.writer().prepareCommit();
        awaitIndexedCommitted();
        index.writer().commit();
        committedSequence = latest.sequence();
        shipment.journal().committed(mark);
        forgetting.schedule();
    }

    /** Waits for a refresh under way, which the end of the tenure cuts short. */
    void stop() {
        refreshing.stop();
        committing.stop();
        forgetting.stop();
        synchronized (commitLock) {
            synchronized (this) {
                started = false;
            }
        }
    }
}
