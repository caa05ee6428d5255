package io.cleave.node.repository;

import static java.util.Objects.requireNonNull;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.node.concurrent.Deadline;
import io.cleave.node.concurrent.Job;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A lease, kept as a blob. Snapshots of different names share the repository, and a deletion has it alone: it would
 * otherwise remove files that a new snapshot has found there and counts on.
 *
 * <p>Each taker writes its blob and then looks for others, so of two that come together at least one gives way. A blob
 * that is not renewed lapses, by the store's clock; its holder gives up well before that, by its own.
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

    static List<Snapshot> beingTaken(Repository repository) {
        return repository.list(FOLDER).stream()
                .filter(lock -> lock.modified().plus(LIFE).isAfter(Instant.now()))
                .flatMap(lock -> repository.read(lock.name(), Purpose.class).stream())
                .flatMap(purpose -> Stream.ofNullable(purpose.snapshot))
                .toList();
    }

    private void requireNoRival() {
        Map<Boolean, List<Blobs.Listed>> isOwn = repository.list(FOLDER).stream()
                .collect(Collectors.partitioningBy(lock -> lock.name().equals(blob)));
        takenAt = requireNonNull(isOwn.get(true)).stream()
                .findFirst()
                .orElseThrow(() -> repository.failure("the store does not list what was just written to it"))
                .modified();
        for (Blobs.Listed other : requireNonNull(isOwn.get(false))) {
            Optional<Purpose> rival = repository.read(other.name(), Purpose.class);
            if (isLongAfter(other)) {
                repository.remove(other.name());
            } else if (rival.isPresent() && purpose.excludes(rival.get())) {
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

    @Override
    public void close() {
        renewing.stop();
        renewing.join();
        repository.remove(blob);
    }
}
