package io.cleave.control.leader;

import java.time.Duration;

/** Says yes once in each period. */
final class Periodic {
    private final long period;
    private long last = System.nanoTime();

    Periodic(Duration period) {
        this.period = period.toNanos();
    }

    boolean isDue() {
        long now = System.nanoTime();
        if (now - last < period) {
            return false;
        }
        last = now;
        return true;
    }
}
