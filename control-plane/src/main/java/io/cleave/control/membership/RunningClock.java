package io.cleave.control.membership;

import java.time.Duration;
import java.util.function.LongSupplier;

/**
 * Counts the time during which this process was really running. It must be read several times a second, and takes a
 * longer gap between two readings for a pause of its own, during which no node could have been heard.
 */
public final class RunningClock {
    private static final long LONGEST_STEP = Duration.ofMillis(250).toNanos();

    private final LongSupplier nanoTime;
    private long lastReading;
    private long elapsed;

    public RunningClock(LongSupplier nanoTime) {
        this.nanoTime = nanoTime;
        this.lastReading = nanoTime.getAsLong();
    }

    public synchronized Duration elapsed() {
        long reading = nanoTime.getAsLong();
        elapsed += Math.min(reading - lastReading, LONGEST_STEP);
        lastReading = reading;
        return Duration.ofNanos(elapsed);
    }
}
