package io.cleave.simulation.machine;

import io.cleave.engine.support.concurrent.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.NavigableSet;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * Runs the virtual threads of every process, one step at a time and in an order that a seed decides. A step lasts until its
 * thread blocks, or is pre-empted as it reads the clock. Time jumps ahead whenever no thread can run.
 */
public final class Scheduler {
    private static final long STEP_NANOS = 2_000;
    private static final int READINGS_PER_PREEMPTION = 100;

    private static Scheduler running;

    static {
        // Its first use reads the clock, which must not count in whichever history comes first.
        var _ = Deadline.NEVER;
    }

    private record Timer(long at, long order, Runnable action) implements Comparable<Timer> {
        @Override
        public int compareTo(Timer other) {
            return at != other.at ? Long.compare(at, other.at) : Long.compare(order, other.order);
        }
    }

    /** A thread, and what runs its next step. */
    private static final class Task {
        final Host host;
        final Runnable step;
        final Thread thread;
        boolean isQueued;

        Task(Host host, Runnable step) {
            this.host = host;
            this.step = step;
            thread = VirtualThreads.threadOf(step);
        }
    }

    private final Random random;
    private final Thread driver = Thread.currentThread();
    private final NavigableSet<Timer> timers = new TreeSet<>();
    private final IdentityHashMap<Runnable, Task> tasks = new IdentityHashMap<>();
    private final List<Task> living = new ArrayList<>();
    private final List<Task> ready = new ArrayList<>();
    private Task current;
    private boolean preempted;
    private long now;
    private long timersSet;
    private Throwable failure;

    public Scheduler(long seed) {
        random = new Random(new SplittableRandom(seed).nextLong());
    }

    /** That of the calling thread, or null if it is no simulated one. */
    static Scheduler current() {
        return Thread.currentThread().isVirtual() ? running : null;
    }

    public Random random() {
        return random;
    }

    public Duration now() {
        return Duration.ofNanos(now);
    }

    public boolean oneIn(int times) {
        return random.nextInt(times) == 0;
    }

    public <T> T anyOf(Collection<T> choices) {
        return List.copyOf(choices).get(random.nextInt(choices.size()));
    }

    /** Each order of magnitude between the two is as likely as any other. */
    public Duration between(Duration least, Duration most) {
        return Duration.ofNanos((long) StrictMath.exp(
                random.nextDouble(StrictMath.log((double) least.toNanos()), StrictMath.log((double) most.toNanos()))));
    }

    /** The action runs between two steps, and must not block. Returns what cancels it. */
    public Runnable after(Duration wait, Runnable action) {
        Timer timer = new Timer(now + wait.toNanos(), timersSet++, action);
        timers.add(timer);
        return () -> timers.remove(timer);
    }

    public void sleep(Duration time) {
        for (long end = now + time.toNanos(); now < end; ) {
            park(Duration.ofNanos(end - now));
        }
    }

    void park(Duration wait) {
        Thread thread = Thread.currentThread();
        Runnable cancel = after(wait, () -> LockSupport.unpark(thread));
        LockSupport.park();
        cancel.run();
    }

    @SuppressWarnings("ThreadPriorityCheck") // It yields to this scheduler, and not to the operating system's.
    long readClock() {
        if (oneIn(READINGS_PER_PREEMPTION)) {
            preempted = true;
            Thread.yield();
            preempted = false;
        }
        return now;
    }

    /** Ends the run with the first failure. */
    public void fail(Throwable thrown) {
        failure = failure == null ? thrown : failure;
    }

    /** Runs until the script, on a host of its own, has ended, or anything has failed. */
    public void run(Duration limit, Consumer<Host> script) {
        Host host = new Host("script", this);
        Thread.UncaughtExceptionHandler before = Thread.getDefaultUncaughtExceptionHandler();
        Thread.setDefaultUncaughtExceptionHandler((_, thrown) -> fail(thrown));
        running = this;
        try {
            Thread main = host.start(() -> script.accept(host));
            while (main.isAlive() && failure == null) {
                if (now > limit.toNanos()) {
                    throw new AssertionError("the history has not ended after " + limit);
                }
                advance();
            }
        } finally {
            running = null;
            Thread.setDefaultUncaughtExceptionHandler(before);
        }
        if (failure != null) {
            throw new AssertionError("at %s: %s".formatted(now(), failure), failure);
        }
    }

    private void advance() {
        while (!timers.isEmpty() && timers.first().at <= now) {
            timers.pollFirst().action.run();
        }
        if (!ready.isEmpty()) {
            Collections.swap(ready, random.nextInt(ready.size()), ready.size() - 1);
            step(ready.removeLast());
            now += STEP_NANOS;
        }
        // One thread that gets its monitor may free another's, so each gets its chance before time moves on.
        for (int passes = retryBlocked(); ready.isEmpty() && passes > 1; passes--) {
            retryBlocked();
        }
        if (ready.isEmpty()) {
            now = Math.max(now, timers.first().at);
        }
    }

    private void step(Task task) {
        if (task.host.isDead()) {
            return;
        }
        if (task.host.isPaused()) {
            task.host.whenResumed(() -> ready.add(task));
            return;
        }
        task.isQueued = false;
        runStep(task);
    }

    private void runStep(Task task) {
        current = task;
        task.step.run();
        current = null;
    }

    /**
     * The JVM wakes those that wait for a monitor from a thread of its own, at moments that no seed decides. So its calls
     * are ignored, and each waiter tries again after every step. Returns how many did.
     */
    private int retryBlocked() {
        int retried = 0;
        for (int index = 0; index < living.size(); index++) {
            Task task = living.get(index);
            Thread.State state = task.thread.getState();
            if (state == Thread.State.TERMINATED || task.host.isDead()) {
                tasks.remove(living.remove(index--).step);
            } else if ((state == Thread.State.BLOCKED || state == Thread.State.RUNNABLE)
                    && !task.isQueued
                    && !task.host.isPaused()) {
                current = task;
                VirtualThreads.unblock(task.thread);
                runStep(task);
                retried++;
            }
        }
        return retried;
    }

    /** A thread of the host can go on. */
    void submit(Host host, Runnable step) {
        if (!Thread.currentThread().equals(driver) && !Thread.currentThread().isVirtual()) {
            return;
        }
        Task task = tasks.get(step);
        if (task == null) {
            task = new Task(host, step);
            tasks.put(step, task);
            living.add(task);
        }
        Task woken = task;
        if (!task.equals(current)) {
            task.isQueued = true;
            ready.add(task);
        } else if (preempted) {
            preempted = false;
            task.isQueued = true;
            after(between(Duration.ofNanos(STEP_NANOS), Duration.ofMillis(20)), () -> ready.add(woken));
        }
    }
}
