package io.cleave.node.shard.primary;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.node.cluster.concurrent.Job;
import io.cleave.node.shard.replication.ToReplica;
import io.cleave.node.shard.role.RoleContext;
import io.cleave.node.shard.shipping.Pins;
import io.cleave.node.storage.folder.Checkpoint;
import io.cleave.node.storage.folder.CommitMark;
import io.cleave.node.storage.folder.Journal;
import io.cleave.node.storage.log.Log;
import io.cleave.node.storage.log.LogEntry;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one replica up to date. One job sends it the log and another the checkpoints, so that a large segment delays no
 * write. There is one append in flight at a time, with whatever has gathered meanwhile: that is the group commit.
 *
 * <p>A new replica, one that returns and one that has diverged all start the same way: from the last position on which
 * the logs agree or, if there is none, from the latest checkpoint.
 */
final class ReplicaLink {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaLink.class);
    private static final Duration ANSWER_TIMEOUT = Duration.ofSeconds(7);
    /** A transfer ends early if the replica dies or stops reading, so this bounds only one that crawls. */
    static final Duration TRANSFER_TIMEOUT = Duration.ofHours(12);
    /** How long a replica may fail before it is given up. One that has never answered is probably still starting. */
    private static final Duration GRACE = Duration.ofSeconds(1);

    private static final Duration FIRST_GRACE = Duration.ofSeconds(10);
    private static final Duration LONGEST_PAUSE = Duration.ofMillis(500);
    private static final long NONE = -1;

    private final String node;
    private final RoleContext roleContext;
    private final ReplicationSource replicationSource;
    private final Log log;
    private final Replicas group;
    private final Job appending;
    private final Job installing;

    private volatile boolean joined;
    private volatile boolean mustRejoin;
    private volatile boolean mustRestart;
    private volatile boolean hasRoom = true;
    /** The log is kept from here on for this replica. */
    private volatile long sent = Long.MAX_VALUE;

    private volatile long synced = NONE;
    private volatile long installed = NONE;
    private volatile @Nullable Long behindSinceNanos;
    private volatile @Nullable Deadline givenUpAt = Deadline.after(FIRST_GRACE);
    /** A replica that takes the log but no segments could never free that log. */
    private volatile @Nullable Deadline installsGivenUpAt;

    private volatile Deadline installAt = Deadline.now();
    private volatile Deadline retryAt = Deadline.now();
    private volatile Duration pause = Duration.ofMillis(5);

    ReplicaLink(String node, RoleContext roleContext, ReplicationSource replicationSource, Replicas group) {
        this.node = node;
        this.roleContext = roleContext;
        this.replicationSource = replicationSource;
        this.log = replicationSource.journal().log();
        this.group = group;
        this.appending = roleContext.job("log to " + node, this::append);
        this.installing = roleContext.job("segments to " + node, this::install);
    }

    String node() {
        return node;
    }

    /** The last position that the replica is known to have on disk. */
    long synced() {
        return synced;
    }

    /** The sequence of the last checkpoint that the replica is known to search. */
    long installed() {
        return installed;
    }

    long neededAfter() {
        return sent;
    }

    /** Whether it takes the log and has a checkpoint of this epoch. */
    boolean isWorking() {
        return joined && installed != NONE;
    }

    /** A replica whose disk was full is asked again. */
    boolean hasRoom() {
        return hasRoom || confirm();
    }

    /** Has the replica promise not to lead, or throws. Returns whether its disk has room. */
    boolean confirm() {
        try {
            hasRoom = roleContext.call(node, ToReplica.CONFIRM, replicationSource.from(), RoleContext.LEASE);
            return hasRoom;
        } catch (CleaveException failure) {
            // On a shard without writes, this is the only way to learn that a replica is gone.
            suspect();
            throw failure;
        }
    }

    /** Whether writes should stop waiting for it. */
    boolean isLost() {
        return mustRestart || hasPassed(givenUpAt) || hasPassed(installsGivenUpAt) || !isLive();
    }

    private static boolean hasPassed(@Nullable Deadline deadline) {
        return deadline != null && deadline.hasPassed();
    }

    /** When it will be given up unless it answers, if that is still to come. */
    Optional<Deadline> reprieve() {
        return Optional.ofNullable(givenUpAt).filter(deadline -> !deadline.hasPassed());
    }

    private boolean isLive() {
        return roleContext.node().topologies().current().isLive(node);
    }

    void sendLog() {
        appending.wakeAt(retryAt);
    }

    ReplicaLag lag() {
        Long since = behindSinceNanos;
        boolean behind = since != null && installed < replicationSource.latest().sequence();
        // A replica that is away shows as a missing core instead.
        return joined
                ? new ReplicaLag(log.bytesAfter(synced), behind ? System.nanoTime() - requireNonNull(since) : 0)
                : ReplicaLag.NONE;
    }

    void sendCheckpoint() {
        if (behindSinceNanos == null && installed < replicationSource.latest().sequence()) {
            behindSinceNanos = System.nanoTime();
        }
        installing.wakeAt(installAt);
    }

    /** The replica may not be as it was thought to be, so it is asked again. */
    void suspect() {
        mustRejoin = true;
        sendLog();
    }

    /** The replica has just opened, so there is no reason to wait with asking. */
    void greeted() {
        retryAt = Deadline.now();
        suspect();
    }

    void stop() {
        appending.stop();
        installing.stop();
    }

    private void append() throws IOException {
        if (!isLive()) {
            disconnect();
            return;
        }
        if (!retryAt.hasPassed()) {
            sendLog();
            return;
        }
        try {
            if (mustRejoin || !joined) {
                join();
            } else if (sent == log.last()) {
                return;
            }
            do {
                sendNextEntries();
            } while (sent < log.last() && !mustRejoin);
        } catch (CleaveException failure) {
            retryLater(failure);
        }
    }

    private void join() throws IOException {
        mustRejoin = false;
        joined = false;
        installed = NONE;
        synced = NONE;
        // Claimed before the log's shape is read, so that what the shape shows is still there afterwards.
        replicationSource.journal().whileKept(() -> sent = log.shape().base());
        OptionalLong agreed = roleContext
                .call(node, ToReplica.JOIN, replicationSource.from(), ANSWER_TIMEOUT)
                .map(theirs -> log.shape().agreementWith(theirs))
                .orElseGet(OptionalLong::empty);
        mustRestart = agreed.isEmpty();
        if (agreed.isPresent()) {
            sent = agreed.getAsLong();
        } else if (group.requires(node)) {
            // It has lost acknowledged writes, so it must leave the in-sync set before it holds data again.
            throw roleContext.unavailable("found no log in common with " + node);
        } else {
            sent = ship(true);
            mustRestart = false;
        }
        joined = true;
    }

    private void sendNextEntries() throws IOException {
        long after = sent;
        List<LogEntry> entries = log.read(after, log.last(), Journal.READ_BYTES);
        hasRoom = roleContext.call(
                node, ToReplica.APPEND, new ToReplica.Append(replicationSource.from(), after, entries), ANSWER_TIMEOUT);
        sent = after + entries.size();
        synced = sent;
        givenUpAt = null;
        pause = Duration.ofMillis(5);
        group.advanced(this);
        if (installed < replicationSource.latest().sequence()) {
            sendCheckpoint();
        }
    }

    private void install() throws IOException {
        if (!installAt.hasPassed()) {
            sendCheckpoint();
            return;
        }
        Checkpoint latest = replicationSource.latest().peek();
        // A replica's checkpoint must never be ahead of its log, from which it would replay.
        if (joined && latest != null && installed < latest.sequence() && latest.position() <= synced) {
            try {
                ship(false);
                group.advanced(this);
            } catch (CleaveException failure) {
                if (installsGivenUpAt == null) {
                    LOG.info("{} cannot ship its segments to {}: {}", roleContext.core(), node, failure.reason());
                    installsGivenUpAt = Deadline.after(FIRST_GRACE);
                }
                installAt = Deadline.after(LONGEST_PAUSE);
                suspect();
                group.review();
            }
        }
    }

    /** Has the replica install the latest checkpoint, and returns its position. */
    private long ship(boolean restart) throws IOException {
        Long started = System.nanoTime();
        Checkpoint checkpoint = replicationSource.latest().acquire();
        try (Pins.Pin pin = replicationSource.pin(checkpoint)) {
            long position = checkpoint.position();
            if (restart && roleContext.isSource()) {
                // If it were promoted, it would lack the log between this checkpoint and the one that a new shard
                // started from.
                throw roleContext.unavailable("builds no replica while it is being resharded");
            }
            if (restart || position <= synced) {
                CommitMark from = restart ? replicationSource.journal().markAt(position) : null;
                var install = new ToReplica.Install(
                        replicationSource.from(),
                        pin.id(),
                        checkpoint.sequence(),
                        position,
                        checkpoint.manifest(),
                        from);
                roleContext.call(node, ToReplica.INSTALL, install, TRANSFER_TIMEOUT);
                installed = checkpoint.sequence();
                behindSinceNanos = installed < replicationSource.latest().sequence() ? started : null;
                installsGivenUpAt = null;
                roleContext.changed();
            }
            return position;
        } catch (CleaveException failure) {
            if (failure.code() == ErrorCode.CORRUPT_INDEX) {
                // This throws, and so fails the core, if the damage is on this disk.
                replicationSource.latest().verify();
            }
            throw failure;
        }
    }

    /** No log is kept for it meanwhile. While it is required, nothing that it lacks can be committed, and so freed. */
    private void disconnect() {
        joined = false;
        sent = Long.MAX_VALUE;
    }

    private void retryLater(CleaveException failure) {
        roleContext.checkOpen();
        disconnect();
        if (givenUpAt == null) {
            LOG.info("{} has lost touch with its replica on {}: {}", roleContext.core(), node, failure.reason());
            givenUpAt = Deadline.after(GRACE);
        }

        retryAt = Deadline.after(pause);
        pause = pause.compareTo(LONGEST_PAUSE) < 0 ? pause.multipliedBy(2) : pause;
        sendLog();
        group.review();
    }
}
