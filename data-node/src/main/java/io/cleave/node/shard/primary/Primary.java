package io.cleave.node.shard.primary;

import io.cleave.engine.schema.format.Key;
import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.json.Errors;
import io.cleave.model.control.CoreReport;
import io.cleave.model.control.CoreReport.Phase;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.Shard;
import io.cleave.model.units.ByteSize;
import io.cleave.node.cluster.concurrent.Job;
import io.cleave.node.shard.replication.ToPrimary;
import io.cleave.node.shard.role.Role;
import io.cleave.node.shard.role.RoleContext;
import io.cleave.node.storage.document.GetResult;
import io.cleave.node.storage.document.Visibility;
import io.cleave.node.storage.document.WriteResult;
import io.cleave.node.storage.folder.Checkpoint;
import io.cleave.node.storage.folder.CoreFolder;
import io.cleave.node.storage.folder.Epochs;
import io.cleave.node.storage.folder.Manifest;
import io.cleave.node.storage.index.SettlingPolicy;
import io.cleave.node.storage.ledger.Entry;
import io.cleave.node.storage.ledger.Ledger;
import io.cleave.node.storage.log.Log;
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

    private final RoleContext roleContext;
    private final RecoveredCore core;
    private final Log log;
    private final Ledger ledger;
    private final KeyLocks keyLocks;
    private final Writer writer;
    private final Replicas replicas;
    private final Leases leases;
    private final Checkpoints checkpoints;
    private final FollowerFeed followerFeed;
    private final BackgroundMerges settling;
    private final HashQuantiles spread;
    private final List<SourceTail> tails;
    private final Job advancing;
    private volatile Stage stage = Stage.OPENING;

    /** Opens the folder's commit and replays the log after it, uncommitted tail included: this log is now the shard's. */
    public static Primary open(RoleContext roleContext, CoreFolder folder, long term) throws IOException {
        RecoveredCore core = RecoveredCore.from(roleContext, folder, term);
        try {
            return new Primary(roleContext, folder, core);
        } catch (IOException | RuntimeException failure) {
            IOUtils.closeWhileHandlingException(core);
            throw failure;
        }
    }

    private Primary(RoleContext roleContext, CoreFolder folder, RecoveredCore core) throws IOException {
        this.roleContext = roleContext;
        this.core = core;
        this.log = core.replicationSource().journal().log();
        this.ledger = core.ledger();
        this.keyLocks = new KeyLocks(roleContext);
        this.writer = new Writer(roleContext, core.index(), core.replicationSource(), ledger, keyLocks);
        this.replicas = new Replicas(roleContext, core.replicationSource(), folder);
        this.leases = new Leases(roleContext, core.replicationSource(), replicas);
        this.spread = new HashQuantiles(roleContext, core.replicationSource().latest());
        this.checkpoints = new Checkpoints(roleContext, core, keyLocks, replicas, this::checkpointed);
        this.followerFeed = new FollowerFeed(roleContext, core.replicationSource(), ledger, replicas, leases);
        this.settling = new BackgroundMerges(roleContext, core, checkpoints);
        this.advancing = roleContext.job("stage", this::advance);
        List<Entry.Cursor> unsealed = roleContext.shard().sources().stream()
                .filter(source -> !ledger.holdsSealsOf(List.of(source)))
                .map(source -> new Entry.Cursor(source, ledger.cursor(source)))
                .toList();
        this.tails = unsealed.stream()
                .map(from ->
                        new SourceTail(roleContext, from, writer, () -> commitLog(Deadline.NEVER), advancing::wake))
                .toList();
        if (writer.append(new Entry.Opening()) == 1 && !unsealed.isEmpty()) {
            writer.append(new Entry.Begun(unsealed));
        }
        core.merges().start(core.replicationSource(), replicas, checkpoints);
    }

    private void advance() throws IOException {
        if (stage == Stage.OPENING) {
            roleContext.await(() -> false, roleContext.owner().promisedUntil());
            checkpoints.start();
            stage = Stage.FOLLOWING;
            replicas.review();
            tails.forEach(SourceTail::start);
        }
        Shard shard = roleContext.shard();
        if (stage == Stage.FOLLOWING && shard.state().hasServed() && ledger.holdsSealsOf(shard.sources())) {
            // This commits the seals too, and lets look-ups see what was followed.
            checkpoints.refreshThrough(log.last());
            checkpoints.pace().startServing();
            stage = ledger.isSealed() ? Stage.SEALED : Stage.SERVING;
        }
        if (stage == Stage.SERVING && shard.state() == Shard.State.RETIRED) {
            stage = Stage.SEALED;
            keyLocks.shut();
            writer.append(new Entry.Seal());
            replicas.commit(log.last(), Deadline.NEVER);
        }
        if (stage == Stage.SERVING && shard.sources().isEmpty()) {
            settling.start();
        }
        roleContext.changed();
        roleContext.owner().reportChanged();
    }

    private void checkpointed(Checkpoint checkpoint) {
        spread.review(checkpoint.reader().numDocs(), ledger.highestSeqNo());
        settling.review();
    }

    private void awaitServing() {
        if (stage != Stage.SERVING) {
            roleContext.await(() -> stage == Stage.SERVING || stage == Stage.SEALED, Deadline.after(STAGE_WAIT));
            if (stage != Stage.SERVING) {
                throw roleContext.unavailable(
                        stage == Stage.SEALED ? "no longer owns its range" : "is not serving yet");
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
        return roleContext.guard(() -> {
            awaitServing();
            // The first attempt may have been applied, so a retry cannot be told that it was refused.
            if (!batch.retry()) {
                replicas.requireRoom();
                core.index().requireRoom();
            }
            followerFeed.awaitRoom();
            long before = log.last();
            List<WriteResult> results = writer.write(batch, replicas.required().size() + 1, deadline);
            long position = commitLog(deadline);
            // Committing a new entry proves that this core leads. A refusal, or a repeated answer, needs other proof.
            if (position == before) {
                leases.confirmLeading();
            }
            if (visibility == Visibility.AWAIT_REFRESH) {
                roleContext.await(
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
        return roleContext.guard(() -> {
            awaitServing();
            leases.confirmLeading();
            List<GetResult> results = writer.get(keys);
            commitLog(deadline);
            return results;
        });
    }

    /** Returns once every copy that may be searched shows all acknowledged writes. */
    public void refresh() {
        roleContext.perform(() -> {
            awaitServing();
            leases.confirmLeading();
            makeVisible(log.last());
        });
    }

    private void makeVisible(long position) throws IOException {
        checkpoints.refreshThrough(position);
        long sequence = core.replicationSource().latest().sequence();
        leases.outlast(link -> link.installed() >= sequence);
    }

    /** Merges down to this many segments unless that is 0, refreshes, and commits. */
    public void flush(int maxSegments) {
        roleContext.perform(() -> {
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
        long most = roleContext.indexing().mostMerged();
        if (core.index().writer().getDocStats().numDocs > most) {
            throw Errors.illegalArgument(
                    "the heap of %s can merge the vectors of %d documents, and this shard has more; reshard it, or leave merging to the cluster"
                            .formatted(roleContext.localNode(), most));
        }
        long bytes = report().size().liveBytes();
        if (bytes > roleContext.node().disk().spareBytes()) {
            throw new CleaveException(
                    ErrorCode.DISK_FULL,
                    "merging needs %s, which the disk of %s cannot spare"
                            .formatted(ByteSize.format(bytes), roleContext.localNode()));
        }
    }

    @Override
    public DirectoryReader acquireReader() {
        awaitServing();
        leases.confirmLeading();
        checkpoints.beforeSearch();
        return core.replicationSource().latest().acquire().reader();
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
        return roleContext.guard(() -> {
            // A retired shard's successor is built anew if it is lost.
            if (stage != Stage.SEALED) {
                awaitServing();
            }
            // Writes that were admitted before this node knew of a remap must be in the checkpoint, where they are
            // checked.
            keyLocks.awaitOpen();
            checkpointAll();
            return followerFeed.pin();
        });
    }

    /** Reads the files of a checkpoint. An {@link IOException} fails the core. */
    public interface Export<T> {
        T from(Path folder, Manifest manifest, long highestSeqNo) throws IOException;
    }

    /** Exports a checkpoint that holds every write acknowledged before the call. */
    public <T> T export(Export<T> export) {
        return roleContext.guard(() -> {
            awaitServing();
            checkpointAll();
            try (Checkpoint checkpoint = core.replicationSource().latest().acquire()) {
                return export.from(core.replicationSource().folder(), checkpoint.manifest(), ledger.highestSeqNo());
            }
        });
    }

    private void checkpointAll() throws IOException {
        leases.confirmLeading();
        checkpoints.refreshThrough(log.last());
    }

    public boolean verify() {
        return roleContext.perform(core.replicationSource().latest()::verify);
    }

    public ToPrimary.Followed follow(ToPrimary.Follow follow) {
        // Until then a replica may still be searching under the lease of an earlier primary, which no seal would stop.
        if (!roleContext.await(() -> stage != Stage.OPENING, Deadline.after(STAGE_WAIT))) {
            throw roleContext.unavailable("is not open yet");
        }
        return roleContext.guard(() -> followerFeed.read(follow));
    }

    public ToPrimary.Changes changes(ToPrimary.ReadChanges read) {
        return roleContext.guard(() -> {
            awaitServing();
            // A primary that has been replaced would tell the follower that it has everything.
            leases.confirmLeading();
            return followerFeed.changes(read);
        });
    }

    @Override
    public boolean fits(Shard shard) {
        return shard.primary().equals(roleContext.localNode()) && shard.term() == term();
    }

    public ReplicaLag lag() {
        return replicas.links().stream().map(ReplicaLink::lag).reduce(ReplicaLag.NONE, ReplicaLag::orWorse);
    }

    private long term() {
        return Epochs.term(core.replicationSource().epoch());
    }

    @Override
    public void review() {
        replicas.review();
        advancing.wake();
        checkpoints.review();
        followerFeed.review();
    }

    @Override
    public CoreReport report() {
        Phase phase = switch (stage) {
            case OPENING -> Phase.STARTING;
            case FOLLOWING -> tails.stream().allMatch(SourceTail::isCaughtUp) ? Phase.CAUGHT_UP : Phase.FOLLOWING;
            case SERVING -> Phase.SERVING;
            case SEALED -> Phase.SEALED;
        };
        Checkpoint latest = core.replicationSource().latest().peek();
        CoreReport.Size size = latest == null
                ? CoreReport.Size.EMPTY
                : latest.size(log.bytes(), SettlingPolicy.needsSettling(latest.segments()));
        return new CoreReport(
                roleContext.core(), phase, term(), size, replicas.proposal(), null, spread.quantiles(), 0);
    }

    @Override
    public void handOver() {
        // A replaced primary can commit nothing more, and its successor has the log.
    }

    @Override
    public void close() throws IOException {
        roleContext.end();
        // Leases that it granted may outlive it.
        roleContext.owner().promise();
        advancing.stop();
        settling.stop();
        tails.forEach(SourceTail::stop);
        replicas.stop();
        checkpoints.stop();
        core.close();
    }
}
