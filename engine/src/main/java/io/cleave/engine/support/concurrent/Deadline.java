package io.cleave.engine.support.concurrent;

import java.time.Duration;

/** A moment on the {@link Clock}, so it also passes while the machine is suspended. */
public record Deadline(long bootNanos) {
    /** For a wait that something else is sure to end. */
    public static final Deadline NEVER = after(Duration.ofDays(100 * 365));

    public static Deadline after(Duration wait) {
        return new Deadline(Clock.MACHINE.nanos() + wait.toNanos());
    }

    public static Deadline now() {
        return new Deadline(Clock.MACHINE.nanos());
    }

    public Deadline plus(Duration more) {
        return new Deadline(bootNanos + more.toNanos());
    }

    public boolean hasPassed() {
        return bootNanos - Clock.MACHINE.nanos() <= 0;
    }

    public Duration remaining() {
        return Duration.ofNanos(Math.max(0, bootNanos - Clock.MACHINE.nanos()));
    }

    public Deadline orLater(Deadline other) {
        return bootNanos - other.bootNanos >= 0 ? this : other;
    }

    public Deadline orEarlier(Deadline other) {
        return bootNanos - other.bootNanos <= 0 ? this : other;
    }
}
