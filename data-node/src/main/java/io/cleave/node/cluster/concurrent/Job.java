package io.cleave.node.cluster.concurrent;

import io.cleave.engine.support.concurrent.Deadline;
import java.io.IOException;
import java.time.Duration;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Background work that looks at the present state and does what is due. Runs never overlap, and any number of wakes
 * during one run cause one more. An idle job has no thread and no timer, so a node can hold thousands.
 */
public final class Job {
    /** One run. */
    @FunctionalInterface
    public interface Task {
        void run() throws IOException;
    }

    private final String name;
    private final Task task;
    private final BiConsumer<Job, Throwable> onFailure;
    private final Signal changed = new Signal();

    private volatile @Nullable Deadline due;
    private volatile boolean hasThread;
    private volatile boolean stopped;

    public Job(String name, Task task, BiConsumer<Job, Throwable> onFailure) {
        this.name = name;
        this.task = task;
        this.onFailure = onFailure;
    }

    public void wake() {
        wakeAt(Deadline.now());
    }

    /** Runs the task after the delay, or sooner if an earlier wake is pending. */
    public void wakeAfter(Duration delay) {
        wakeAt(Deadline.after(delay));
    }

    public synchronized void wakeAt(Deadline when) {
        Deadline pending = due;
        if (stopped || (pending != null && pending.orEarlier(when).equals(pending))) {
            return;
        }
        due = when;
        if (hasThread) {
            changed.raise();
        } else {
            hasThread = true;
            // It works for the node, whichever request woke it.
            Thread.ofVirtual().name(name).inheritInheritableThreadLocals(false).start(this::runWhileDue);
        }
    }

    /** Starts no more runs. One that is under way goes on: an interrupt would close the files that it uses. */
    public void stop() {
        stopped = true;
        changed.raise();
    }

    /** Waits for a stopped job's last run. */
    public void join() {
        changed.await(() -> !hasThread, Deadline.NEVER);
    }

    private void runWhileDue() {
        for (Deadline next = nextOrRetire(); next != null; next = nextOrRetire()) {
            Deadline awaited = next;
            if (!changed.await(() -> stopped || !awaited.equals(due), awaited)) {
                due = null;
                try {
                    task.run();
                } catch (Throwable failure) {
                    onFailure.accept(this, failure);
                }
            }
        }
    }

    private synchronized @Nullable Deadline nextOrRetire() {
        Deadline next = stopped ? null : due;
        if (next == null) {
            hasThread = false;
            changed.raise();
        }
        return next;
    }
}
