package io.cleave.node.cluster.concurrent;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Comparators;
import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * Growing pauses for a task that a node has no memory for now, and that cannot be made any smaller. The task waits for as long
 * as it has worked, so one that has only begun is refused quickly, and a long one is not lost to a busy moment.
 */
public final class Backoff {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(50);
    private static final Duration LEAST_PATIENCE = Duration.ofMillis(500);
    private static final Duration MOST_PATIENCE = Duration.ofSeconds(30);

    private final Stopwatch task = Stopwatch.createStarted();
    private Duration pause = FIRST_PAUSE;
    private Deadline patience = Deadline.now();
    private boolean refused;

    /** Whether less at once might be accepted. Work that is refused in this way has had no effect. */
    public static boolean isForLackOfMemory(CleaveException failure) {
        return failure.code() == ErrorCode.CIRCUIT_BREAKING
                || failure.code() == ErrorCode.ES_REJECTED_EXECUTION
                || failure.code() == ErrorCode.CONTENT_TOO_LONG;
    }

    /** Notes that the task has got further. */
    public void succeeded() {
        refused = false;
    }

    /** Pauses and returns true, unless the work will never fit or has waited for long enough. */
    public boolean pauseAfter(CleaveException refusal) {
        if (!refused) {
            refused = true;
            pause = FIRST_PAUSE;
            patience = Deadline.after(Comparators.min(MOST_PATIENCE, Comparators.max(LEAST_PATIENCE, task.elapsed())));
        }
        if (refusal.code() == ErrorCode.CONTENT_TOO_LONG || patience.hasPassed()) {
            return false;
        }
        LockSupport.parkNanos(Comparators.min(pause, patience.remaining()).toNanos());
        pause = pause.multipliedBy(2);
        return true;
    }
}
