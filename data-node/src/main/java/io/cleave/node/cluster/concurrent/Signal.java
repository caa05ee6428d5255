package io.cleave.node.cluster.concurrent;

import io.cleave.engine.support.concurrent.Clock;
import io.cleave.engine.support.concurrent.Deadline;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * Wakes threads that wait for a condition. Whoever changes what a condition reads raises the signal afterwards.
 * Conditions run under no lock, so they may take any, and any may be held while raising.
 */
public final class Signal {
    private final Set<Thread> waiting = new LinkedHashSet<>();
    private volatile long raised;

    public synchronized void raise() {
        raised = raised + 1;
        if (!waiting.isEmpty()) {
            waiting.forEach(LockSupport::unpark);
            waiting.clear();
        }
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

    private void awaitRaise(long seen, Deadline deadline) {
        synchronized (this) {
            if (raised != seen) {
                return;
            }
            waiting.add(Thread.currentThread());
        }
        Clock.MACHINE.park(deadline.remaining());
        if (raised == seen) {
            synchronized (this) {
                waiting.remove(Thread.currentThread());
            }
        }
        if (Thread.currentThread().isInterrupted()) {
            throw new IllegalStateException("interrupted while waiting");
        }
    }
}
