package io.cleave.node.concurrent;

import java.time.Duration;

/** A moment on this process's monotonic clock. */
public record Deadline(long nanos) {
    /** For a wait that something else is sure to end. */
    public static final Deadline NEVER = after(Duration.ofDays(100 * 365));

    public static Deadline after(Duration wait) {
        return new Deadline(System.nanoTime() + wait.toNanos());
    }

    public static Deadline now() {
        return new Deadline(System.nanoTime());
    }

    public Deadline plus(Duration more) {
        return new Deadline(nanos + more.toNanos());
    }

    public boolean hasPassed() {
        return nanos - System.nanoTime() <= 0;
    }

    public Duration remaining() {
        return Duration.ofNanos(Math.max(0, nanos - System.nanoTime()));
    }

    public Deadline orLater(Deadline other) {
        return nanos - other.nanos >= 0 ? this : other;
    }

    public Deadline orEarlier(Deadline other) {
        return nanos - other.nanos <= 0 ? this : other;
    }
}
