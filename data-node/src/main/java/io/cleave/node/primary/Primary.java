package io.cleave.node.primary;

import io.cleave.model.control.CoreReport;
import io.cleave.model.control.CoreReport.Phase;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.Shard;
import io.cleave.model.units.ByteSize;
import io.cleave.node.concurrent.Deadline;
import io.cleave.node.concurrent.Job;
import io.cleave.node.document.Documents.Visibility;
import io.cleave.node.document.GetResult;
import io.cleave.node.document.WriteResult;
import io.cleave.node.format.Key;
import io.cleave.node.index.SettlingPolicy;
import io.cleave.node.ledger.Entry;
import io.cleave.node.ledger.Ledger;
import io.cleave.node.log.Log;
import io.cleave.node.replication.ToPrimary;
import io.cleave.node.role.Role;
import io.cleave.node.role.Tenure;
import io.cleave.node.store.Checkpoint;
import io.cleave.node.store.CoreFolder;
import io.cleave.node.store.Epochs;
import io.cleave.node.store.Manifest;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.util.IOUtils;

/**
 * The primary role, for one term. It passes through its stages in order, and each only once:
 *
 * <ol>
 *   <li>OPENING: it commits an entry of its own epoch, and keeps its promise to the primary before it.
 *   <li>FOLLOWING: it feeds its replicas and applies its sources' logs, until it owns its range and has every seal.
 *   <li>SERVING: it takes requests, until its shard is retired.
 *   <li>SEALED: it only hands out the rest of its log.
 * </ol>
 */
public final class Primary implements Role {
    /** A request that finds the core about to serve waits here, which is quicker than being routed again. */
    private static final Duration STAGE_WAIT = Duration.ofMillis(500);

    private enum Stage {
        OPENING,
        FOLLOWING,
        SERVING,
        SEALED
    }

    private final Tenure tenure;
    private final Recovered core;
    private final Log log;
    private final Ledger ledger;
    private final Claims claims;
    private final Writer writer;
    private final Replicas replicas;
    private final Leases leases;
    private final Checkpoints checkpoints;
    private final Followers followers;
    private final Settling settling;
    private final Spread spread;
    private final List<SourceTail> tails;
    private final Job advancing;
    private volatile Stage stage = Stage.OPENING;

    /** Opens the folder's commit and replays the log after it, uncommitted tail included: this log is now the shard's. */
    public static Primary open(Tenure tenure, CoreFolder folder, long term) throws IOException {
        Recovered core = Recovered.from(tenure, folder, term);
        try {
            return new Primary(tenure, folder, core);
        } catch (IOException | RuntimeException failure) {
            IOUtils.closeWhileHandlingException(core);
            throw failure;
        }
    }

    private Primary(Tenure tenure, CoreFolder folder, Recovered core) throws IOException {
        this.tenure = tenure;
        this.core = core;
        this.log = core.shipment().journal().log();
        this.ledger = core.ledger();
        this.claims = new Claims(tenure);
        this.writer = new Writer(tenure, core.index(), core.shipment(), ledger, claims);
        this.replicas = new Replicas(tenure, core.shipment(), folder);
        this.leases = new Leases(tenure, core.shipment(), replicas);
        this.spread = new Spread(tenure, core.shipment().latest());
        this.checkpoints = new Checkpoints(tenure, core, claims, replicas, this::checkpointed);
        this.followers = new Followers(tenure, core.shipment(), ledger, replicas, leases);
        this.settling = new Settling(tenure, core, checkpoints);
        this.advancing = tenure.job("stage", this::advance);
        this.tails = tenure.shard().sources().stream()
                .filter(source -> !ledger.holdsSealsOf(List.of(source)))
                .map(source -> new Entry.Cursor(source, ledger.cursor(source)))
                .map(from -> new SourceTail(tenure, from, writer, () -> commitLog(Deadline.NEVER), advancing::wake))
                .toList();
        writer.append(new Entry.Opening());
        core.merges().start(core.shipment(), replicas, checkpoints);
    }

    private void advance() throws IOException {
        if (stage == Stage.OPENING) {
            tenure.await(() -> false, tenure.owner().promisedUntil());
            checkpoints.start();
            stage = Stage.FOLLOWING;
            replicas.review();
            tails.forEach(SourceTail::start);
        }
        Shard shard = tenure.shard();
        if (stage == Stage.FOLLOWING && shard.state().hasServed() && ledger.holdsSealsOf(shard.sources())) {
            // This commits the seals too, and lets look-ups see what was followed.
            checkpoints.refreshThrough(log.last());
            checkpoints.pace().startServing();
            stage = ledger.isSealed() ? Stage.SEALED : Stage.SERVING;
        }
        if (stage == Stage.SERVING && shard.state() == Shard.State.RETIRED) {
            stage = Stage.SEALED;
            claims.shut();
            writer.append(new Entry.Seal());
            replicas.commit(log.last(), Deadline.NEVER);
        }
        if (stage == Stage.SERVING && shard.sources().isEmpty()) {
            settling.start();
        }
        tenure.changed();
        tenure.owner().reportChanged();
    }

    private void checkpointed(Checkpoint checkpoint) {
        spread.review(checkpoint.reader().numDocs(), ledger.highestSeqNo());
        settling.review();
    }

    private void awaitServing() {
        if (stage != Stage.SERVING) {
            tenure.await(() -> stage == Stage.SERVING || stage == Stage.SEALED, Deadline.after(STAGE_WAIT));
            if (stage != Stage.SERVING) {
                throw tenure.unavailable(stage == Stage.SEALED ? "no longer owns its range" : "is not serving yet");
            }
        }
    }

    /** Waits until all that the log holds now is committed, and returns its position. */
    private long commitLog(Deadline deadline) throws IOException {
        long position = log.last();
        if (!checkpoints.covers(position)) {
            checkpoints.schedule();
        }
        replicas.commit(position, deadline);
        return position;
    }

    /** Returns once every applied write is on the disk of every in-sync copy. */
    public List<WriteResult> write(Batch batch, Visibility visibility, Deadline deadline) {
        return tenure.guard(() -> {
            awaitServing();
            // The first attempt may have been applied, so a retry cannot be told that it was refused.
            if (!batch.retry()) {
                replicas.requireRoom();
                core.index().requireRoom();
            }
            followers.awaitRoom();
            long before = log.last();
            List<WriteResult> results = writer.write(batch, replicas.required().size() + 1, deadline);
            long position = commitLog(deadline);
            // Committing a new entry proves that this core leads. A refusal, or a repeated answer, needs other proof.
            if (position == before) {
                leases.confirmLeading();
            }
            if (visibility == Visibility.AWAIT_REFRESH) {
                tenure.await(
                        () -> checkpoints.covers(position),
                        deadline.orEarlier(Deadline.after(checkpoints.pace().interval())));
            }
            if (visibility != Visibility.LATER) {
                makeVisible(position);
            }
            return results;
        });
    }

    public List<GetResult> get(List<Key> keys, Deadline deadline) {
        return tenure.guard(() -> {
            awaitServing();
            leases.confirmLeading();
            List<GetResult> results = writer.get(keys);
            commitLog(deadline);
            return results;
        });
    }

    /** Returns once every copy that may be searched shows all acknowledged writes. */
    public void refresh() {
        tenure.perform(() -> {
            awaitServing();
            leases.confirmLeading();
            makeVisible(log.last());
        });
    }

    private void makeVisible(long position) throws IOException {
        checkpoints.refreshThrough(position);
        long sequence = core.shipment().latest().sequence();
        leases.outlast(link -> link.installed() >= sequence);
    }

    /** Merges down to this many segments unless that is 0, refreshes, and commits. */
    public void flush(int maxSegments) {
        tenure.perform(() -> {
            awaitServing();
            if (maxSegments > 0) {
                requireRoomToMerge();
                core.index().writer().forceMerge(maxSegments);
            }
            checkpoints.refresh();
            refresh();
            checkpoints.commit();
        });
    }

    private void requireRoomToMerge() {
        long bytes = report().size().liveBytes();
        if (bytes > tenure.node().disk().spareBytes()) {
            throw new CleaveException(
                    ErrorCode.DISK_FULL,
                    "merging needs %s, which the disk of %s cannot spare"
                            .formatted(ByteSize.format(bytes), tenure.localNode()));
        }
    }

    @Override
    public DirectoryReader acquireReader() {
        awaitServing();
        leases.confirmLeading();
        checkpoints.beforeSearch();
        return core.shipment().latest().acquire().reader();
    }

    public ToPrimary.Grant grantLease(String replica) {
        awaitServing();
        checkpoints.beforeSearch();
        return leases.grant(replica);
    }

    public boolean greet(String replica) {
        ReplicaLink link = replicas.link(replica);
        if (link != null) {
            link.greeted();
        }
        return link != null;
    }

    /** The checkpoint holds every write acknowledged before the call. */
    public ToPrimary.Pinned pin() {
        return tenure.guard(() -> {
            // A retired shard's successor is built anew if it is lost.
            if (stage != Stage.SEALED) {
                awaitServing();
            }
            checkpointAll();
            return followers.pin();
        });
    }

    /** Reads the files of a checkpoint. An {@link IOException} fails the core. */
    public interface Export<T> {
        T from(Path folder, Manifest manifest, long highestSeqNo) throws IOException;
    }

    /** Exports a checkpoint that holds every write acknowledged before the call. */
    public <T> T export(Export<T> export) {
        return tenure.guard(() -> {
            awaitServing();
            checkpointAll();
            try (Checkpoint checkpoint = core.shipment().latest().acquire()) {
                return export.from(core.shipment().folder(), checkpoint.manifest(), ledger.highestSeqNo());
            }
        });
    }

    private void checkpointAll() throws IOException {
        leases.confirmLeading();
        checkpoints.refreshThrough(log.last());
    }

    public boolean verify() {
        return tenure.perform(core.shipment().latest()::verify);
    }

    public ToPrimary.Followed follow(ToPrimary.Follow follow) {
        // Until then a replica may still be searching under the lease of an earlier primary, which no seal would stop.
        if (!tenure.await(() -> stage != Stage.OPENING, Deadline.after(STAGE_WAIT))) {
            throw tenure.unavailable("is not open yet");
        }
        return tenure.guard(() -> followers.read(follow));
    }

    @Override
    public boolean fits(Shard shard) {
        return shard.primary().equals(tenure.localNode()) && shard.term() == term();
    }

    public Lag lag() {
        return replicas.links().stream().map(ReplicaLink::lag).reduce(Lag.NONE, Lag::orWorse);
    }

    private long term() {
        return Epochs.term(core.shipment().epoch());
    }

    @Override
    public void review() {
        replicas.review();
        advancing.wake();
        checkpoints.review();
        followers.review();
    }

    @Override
    public CoreReport report() {
        Phase phase = switch (stage) {
            case OPENING -> Phase.STARTING;
            case FOLLOWING -> tails.stream().allMatch(SourceTail::isCaughtUp) ? Phase.CAUGHT_UP : Phase.FOLLOWING;
            case SERVING -> Phase.SERVING;
            case SEALED -> Phase.SEALED;
        };
        Checkpoint latest = core.shipment().latest().peek();
        CoreReport.Size size = latest == null
                ? CoreReport.Size.EMPTY
                : latest.size(log.bytes(), SettlingPolicy.needsSettling(latest.segments()));
        return new CoreReport(tenure.core(), phase, term(), size, replicas.proposal(), null, spread.quantiles());
    }

    @Override
    public void handOver() {
        // A replaced primary can commit nothing more, and its successor has the log.
    }

    @Override
    public void close() throws IOException {
        tenure.end();
        // Leases that it granted may outlive it.
        tenure.owner().promise();
        advancing.stop();
        settling.stop();
        tails.forEach(SourceTail::stop);
        replicas.stop();
        checkpoints.stop();
        core.close();
    }
}
