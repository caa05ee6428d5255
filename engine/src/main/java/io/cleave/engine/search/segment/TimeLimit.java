package io.cleave.engine.search.segment;

import io.cleave.engine.support.concurrent.Deadline;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** How long one search may go on, on one node. */
public final class TimeLimit {
    private static final long TIME_SLICE_NANOS = Duration.ofMillis(20).toNanos();

    private final Deadline deadline;
    private final Runnable requireWanted;
    private volatile long sliceStart = System.nanoTime();
    private volatile boolean overrun;

    /** {@code requireWanted} throws if the search was cancelled. */
    public TimeLimit(Deadline deadline, Runnable requireWanted) {
        this.deadline = deadline;
        this.requireWanted = requireWanted;
    }

    /** Whether there is time for more. It also lets other virtual threads run during a long search. */
    public boolean permitsMore() {
        requireWanted.run();
        if (deadline.hasPassed()) {
            overrun = true;
        }
        if (System.nanoTime() - sliceStart > TIME_SLICE_NANOS) {
            LockSupport.parkNanos(1);
            sliceStart = System.nanoTime();
        }
        return !overrun;
    }

    /** Whether any work was refused. */
    public boolean isOverrun() {
        return overrun;
    }
}
