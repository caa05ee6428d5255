package io.cleave.node.cluster.concurrent;

import io.cleave.engine.support.concurrent.Deadline;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * Wakes threads that wait for a condition. Whoever changes what a condition reads raises the signal afterwards.
 * Conditions run under no lock, so they may take any, and any may be held while raising.
 */
public final class Signal {
    private volatile long raised;

    public synchronized void raise() {
        raised = raised + 1;
        notifyAll();
    }

    /** Waits until the condition holds or the deadline passes, and says whether it holds. */
    public boolean await(BooleanSupplier condition, Deadline deadline) {
        while (true) {
            long seen = raised;
            if (condition.getAsBoolean()) {
                return true;
            }
            if (deadline.hasPassed()) {
                return false;
            }
            awaitRaise(seen, deadline);
        }
    }

    private synchronized void awaitRaise(long seen, Deadline deadline) {
        try {
            while (raised == seen && !deadline.hasPassed()) {
                TimeUnit.NANOSECONDS.timedWait(this, deadline.remaining().toNanos());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("interrupted while waiting", e);
        }
    }
}
