package io.cleave.node.shard.repository;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.node.cluster.concurrent.Job;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A lease, kept as a blob. Snapshots of different names share the repository, and a deletion has it alone: it would
 * otherwise remove files that a new snapshot has found there and counts on.
 *
 * <p>Each taker writes its blob and then looks for others, so of two that come together at least one gives way. A blob
 * that is not renewed lapses, by the store's clock; its holder gives up well before that, by its own. The
 * lapsed lock of a snapshot is the record that the snapshot failed, and whoever removes it writes that as its summary.
 */
public final class RepositoryLock implements AutoCloseable {
    private static final String FOLDER = "locks";
    private static final Duration LIFE = Duration.ofMinutes(2);
    private static final Duration RELIED_ON = LIFE.dividedBy(2);
    private static final Duration RENEWAL = Duration.ofSeconds(10);

    /** The blob's content. A deletion has no snapshot. */
    record Purpose(@Nullable Snapshot snapshot) {
        boolean excludes(Purpose other) {
            return snapshot == null || other.snapshot == null || snapshot.name().equals(other.snapshot.name());
        }
    }

    private final Repository repository;
    private final Purpose purpose;
    private final String blob = FOLDER + "/" + UUID.randomUUID();
    private final Job renewing = new Job("repository lock", this::renew, (job, _) -> job.wakeAfter(RENEWAL));
    private volatile Deadline heldUntil = Deadline.after(RELIED_ON);
    private Instant takenAt = Instant.EPOCH;

    private RepositoryLock(Repository repository, Purpose purpose) {
        this.repository = repository;
        this.purpose = purpose;
    }

    static RepositoryLock take(Repository repository, @Nullable Snapshot snapshot) {
        RepositoryLock lock = new RepositoryLock(repository, new Purpose(snapshot));
        lock.renew();
        try {
            lock.requireNoRival();
            return lock;
        } catch (RuntimeException refusal) {
            lock.close();
            throw refusal;
        }
    }

    /** The snapshots that have a lock: those that are being taken, and as failed those whose lock has lapsed. */
    static List<Snapshot> snapshotsIn(Repository repository) {
        return repository.list(FOLDER).stream()
                .flatMap(lock -> (lock.modified().plus(LIFE).isAfter(Instant.now())
                                ? repository.read(lock.name(), Purpose.class).map(Purpose::snapshot)
                                : cutShort(repository, lock))
                        .stream())
                .toList();
    }

    /** Ends at once the lock of a snapshot that the caller knows to be taken no more. */
    static Optional<Snapshot> releaseFor(Repository repository, String snapshotId) {
        for (Blobs.Listed lock : repository.list(FOLDER)) {
            Optional<Snapshot> failed =
                    cutShort(repository, lock).filter(snapshot -> snapshot.id().equals(snapshotId));
            if (failed.isPresent()) {
                clear(repository, lock);
                return failed;
            }
        }
        return Optional.empty();
    }

    /** The lock's snapshot, as one that was cut short. A damaged lock names none, and must not shut the repository for good. */
    private static Optional<Snapshot> cutShort(Repository repository, Blobs.Listed lock) {
        return repository
                .readUnlessDamaged(lock.name(), Purpose.class)
                .map(Purpose::snapshot)
                .map(snapshot -> snapshot.failed(
                        "the node that was taking it stopped, or lost the repository", lock.modified()));
    }

    private static void clear(Repository repository, Blobs.Listed lock) {
        cutShort(repository, lock).ifPresent(repository::recordFailure);
        repository.remove(lock.name());
    }

    private void requireNoRival() {
        Map<Boolean, List<Blobs.Listed>> isOwn = repository.list(FOLDER).stream()
                .collect(Collectors.partitioningBy(lock -> lock.name().equals(blob)));
        takenAt = requireNonNull(isOwn.get(true)).stream()
                .findFirst()
                .orElseThrow(() -> repository.failure("the store does not list what was just written to it"))
                .modified();
        for (Blobs.Listed other : requireNonNull(isOwn.get(false))) {
            if (isLongAfter(other)) {
                clear(repository, other);
                continue;
            }
            Optional<Purpose> rival = repository.read(other.name(), Purpose.class);
            if (rival.isPresent() && purpose.excludes(rival.get())) {
                Snapshot running = rival.get().snapshot;
                throw new CleaveException(
                        ErrorCode.CONCURRENT_SNAPSHOT_EXECUTION,
                        "[%s] %s is under way; try again when it has ended, or %d minutes after its node has stopped"
                                .formatted(
                                        repository.name(),
                                        running == null ? "a deletion" : "the snapshot [%s]".formatted(running.name()),
                                        LIFE.toMinutes()));
            }
        }
    }

    /** Whether this lock was taken more than a lock's life after the blob was written. */
    boolean isLongAfter(Blobs.Listed other) {
        return other.modified().plus(LIFE).isBefore(takenAt);
    }

    private void renew() {
        Deadline next = Deadline.after(RELIED_ON);
        repository.write(blob, purpose);
        // After a gap it stays lost: a deletion may have come and gone.
        if (!heldUntil.hasPassed()) {
            heldUntil = next;
            renewing.wakeAfter(RENEWAL);
        }
    }

    void requireHeld() {
        if (heldUntil.hasPassed()) {
            throw repository.failure("its lock could not be renewed in time");
        }
    }

    /** Leaves the blob to lapse, for a snapshot whose summary could not be written. */
    public void abandon() {
        renewing.stop();
        renewing.join();
    }

    @Override
    public void close() {
        abandon();
        repository.remove(blob);
    }
}
