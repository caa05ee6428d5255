package io.cleave.node.shard.primary;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.model.topology.Shard;
import io.cleave.node.shard.replication.ToPrimary;
import io.cleave.node.shard.role.RoleContext;
import io.cleave.node.storage.folder.Checkpoint;
import io.cleave.node.storage.folder.CommitMark;
import io.cleave.node.storage.folder.Journal;
import io.cleave.node.storage.ledger.Entry;
import io.cleave.node.storage.ledger.Ledger;
import io.cleave.node.storage.log.Log;
import io.cleave.node.storage.log.LogEntry;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A primary as the source of new shards: it gives them a checkpoint, then its log, and slows its writers for them.
 *
 * <p>Each follower has a ceiling on its lag, which falls by half of whatever it reads. Writers wait while a lag is above
 * its ceiling, so they get half of the follower's pace, and the follower is sure to catch up.
 */
final class FollowerFeed {
    private static final long LOWEST_CEILING = Journal.READ_BYTES;
    private static final long CAUGHT_UP_BYTES = 2 * LOWEST_CEILING;
    private static final Duration LONGEST_HOLD = Duration.ofSeconds(2);
    /** A follower that has not asked for this long slows nobody. */
    private static final Duration ABSENCE = ToPrimary.FOLLOW_WAIT.multipliedBy(2);

    private record Progress(long after, long ceiling, Deadline absentAt) {}

    private final RoleContext roleContext;
    private final ReplicationSource replicationSource;
    private final Log log;
    private final Ledger ledger;
    private final Replicas replicas;
    private final Leases leases;
    private final Map<Integer, Progress> followers = new ConcurrentHashMap<>();
    private final AtomicInteger heldWriters = new AtomicInteger();

    FollowerFeed(
            RoleContext roleContext,
            ReplicationSource replicationSource,
            Ledger ledger,
            Replicas replicas,
            Leases leases) {
        this.roleContext = roleContext;
        this.replicationSource = replicationSource;
        this.log = replicationSource.journal().log();
        this.ledger = ledger;
        this.replicas = replicas;
        this.leases = leases;
    }

    /** The log needs no pin: no copy frees any while the topology names this shard as a source. */
    ToPrimary.Pinned pin() throws IOException {
        Checkpoint checkpoint = replicationSource.latest().acquire();
        long pin = replicationSource.pin(checkpoint).id();
        CommitMark mark = replicationSource.journal().markAt(checkpoint.position());
        return new ToPrimary.Pinned(pin, checkpoint.manifest(), mark);
    }

    ToPrimary.Followed read(ToPrimary.Follow follow) throws IOException {

        note(follow);
        if (follow.mayWait()) {
            roleContext.await(() -> replicas.committed() > follow.after(), Deadline.after(ToPrimary.FOLLOW_WAIT));
        }
        boolean caughtUp = log.bytesAfter(follow.after()) <= CAUGHT_UP_BYTES;
        List<LogEntry> read = log.read(follow.after(), replicas.committed(), Journal.READ_BYTES);
        List<Entry> entries = new ArrayList<>();
        int source = roleContext.core().shard();
        for (LogEntry logged : read) {
            switch (Entry.fromBytes(logged.body())) {
                case Entry.Writes writes -> {
                    Entry.Writes part = writes.within(follow.range(), new Entry.Cursor(source, logged.position()));
                    if (!part.changes().isEmpty()) {
                        entries.add(part);
                    }
                }
                case Entry.Seal() -> {
                    // A replica that has the seal knows that it is retired. Any other must have stopped searching too.
                    leases.outlast(link -> link.synced() >= logged.position());
                    entries.add(new Entry.SourceSealed(source, ledger.highestSeqNo()));
                }
                case Entry.Opening _, Entry.Begun _, Entry.SourceSealed _ -> {}
            }
        }
        return new ToPrimary.Followed(entries, follow.after() + read.size(), caughtUp);
    }

    /** For a follower in another cluster, which slows nobody. */
    ToPrimary.Changes changes(ToPrimary.ReadChanges read) throws IOException {
        long committed = replicas.committed();
        if (read.after() < log.shape().base()) {
            return new ToPrimary.Changes(List.of(), committed, 0, true);
        }
        List<LogEntry> logged = log.read(read.after(), committed, read.maxBytes());
        long through = read.after() + logged.size();
        return new ToPrimary.Changes(
                logged.stream().map(entry -> Entry.fromBytes(entry.body())).toList(),
                through,
                through < committed ? log.bytesAfter(through) : 0,
                false);
    }

    private void note(ToPrimary.Follow follow) {
        long lag = log.bytesAfter(follow.after());
        followers.compute(follow.target(), (_, before) -> {
            long ceiling = before == null || before.absentAt.hasPassed()
                    ? lag + LOWEST_CEILING
                    : before.ceiling - (log.bytesAfter(before.after) - lag) / 2;
            return new Progress(
                    follow.after(), Math.clamp(ceiling, LOWEST_CEILING, lag + LOWEST_CEILING), Deadline.after(ABSENCE));
        });
        // The signal wakes every waiting follower too, and there may be a thousand.
        if (heldWriters.get() > 0) {
            roleContext.changed();
        }
    }

    /** Holds a writer back while a follower is too far behind. */
    void awaitRoom() {
        if (followers.isEmpty() || hasRoom()) {
            return;
        }
        heldWriters.incrementAndGet();
        try {
            roleContext.await(this::hasRoom, Deadline.after(LONGEST_HOLD));
        } finally {
            heldWriters.decrementAndGet();
        }
    }

    private boolean hasRoom() {
        followers.values().removeIf(follower -> follower.absentAt.hasPassed());
        return roleContext.shard().state() != Shard.State.ACTIVE
                || followers.values().stream().allMatch(follower -> log.bytesAfter(follower.after) <= follower.ceiling);
    }

    /** Forgets the followers of a reshard that was given up. */
    void review() {
        if (!followers.isEmpty() && !roleContext.isSource()) {
            followers.clear();
            roleContext.changed();
        }
    }
}
