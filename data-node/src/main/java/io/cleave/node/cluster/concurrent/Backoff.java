package io.cleave.node.cluster.concurrent;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Growing pauses for work that a node has no memory for now, and that cannot be made any smaller. */
public final class Backoff {
    private static final Duration FIRST = Duration.ofMillis(50);
    private static final Duration LAST = Duration.ofSeconds(15);

    private Duration pause = FIRST;

    /** Whether less at once might be accepted. Work that is refused in this way has had no effect. */
    public static boolean isForLackOfMemory(CleaveException failure) {
        return failure.code() == ErrorCode.CIRCUIT_BREAKING
                || failure.code() == ErrorCode.ES_REJECTED_EXECUTION
                || failure.code() == ErrorCode.CONTENT_TOO_LONG;
    }

    /** Pauses and returns true, unless the work will never fit or has waited for about half a minute. */
    public boolean pauseAfter(CleaveException refusal) {
        if (refusal.code() == ErrorCode.CONTENT_TOO_LONG || pause.compareTo(LAST) > 0) {
            return false;
        }
        LockSupport.parkNanos(pause.toNanos());
        pause = pause.multipliedBy(2);
        return true;
    }
}
