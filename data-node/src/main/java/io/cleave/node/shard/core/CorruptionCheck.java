package io.cleave.node.shard.core;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.concurrent.Futures;
import io.cleave.node.shard.role.Role;
import io.cleave.node.storage.folder.Checkpoint;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.lucene.index.DirectoryReader;

/** Checks a core's files after a search has failed on them, and fails the core if one is damaged. */
final class CorruptionCheck {
    /** A check reads the whole core, so a query that always fails must not start one each time. */
    private static final Duration PAUSE = Duration.ofMinutes(10);

    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private final Core core;
    private CompletableFuture<Boolean> isWhole = CompletableFuture.completedFuture(true);
    private Deadline nextAt = Deadline.now();

    CorruptionCheck(Core core) {
        this.core = core;
    }

    /** False if damage is found soon enough for the search to go to another copy. */
    boolean findsWhole() {
        return Futures.await(begin().copy().completeOnTimeout(true, PATIENCE.toNanos(), TimeUnit.NANOSECONDS));
    }

    private synchronized CompletableFuture<Boolean> begin() {
        if (isWhole.isDone() && (nextAt.hasPassed() || isWhole.isCompletedExceptionally() || !isWhole.join())) {
            nextAt = Deadline.after(PAUSE);
            isWhole = CompletableFuture.supplyAsync(this::check, Thread::startVirtualThread);
        }
        return isWhole;
    }

    private boolean check() {
        DirectoryReader reader = core.role(Role.class, Duration.ZERO).acquireReader();
        try (Closeable _ = reader::decRef) {
            Checkpoint.verify(reader);
            return true;
        } catch (IOException damage) {
            core.fail(damage);
            return false;
        }
    }
}
