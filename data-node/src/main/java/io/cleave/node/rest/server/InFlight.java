package io.cleave.node.rest.server;

import io.cleave.engine.support.concurrent.Deadline;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** Counts the requests that are being answered, so that a stopping node can let them finish. */
final class InFlight {
    private static final long POLL_NANOS = Duration.ofMillis(10).toNanos();

    private final AtomicInteger count = new AtomicInteger();
    private volatile boolean draining;

    void begin() {
        count.incrementAndGet();
    }

    void end() {
        count.decrementAndGet();
    }

    int count() {
        return count.get();
    }

    boolean isDraining() {
        return draining;
    }

    void drain(Deadline deadline) {
        draining = true;
        while (count.get() > 0 && !deadline.hasPassed()) {
            LockSupport.parkNanos(POLL_NANOS);
        }
    }
}
