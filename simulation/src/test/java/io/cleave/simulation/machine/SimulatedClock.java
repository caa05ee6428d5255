package io.cleave.simulation.machine;

import io.cleave.engine.support.concurrent.Clock;
import java.time.Duration;
import java.time.Instant;

/** The running scheduler's time. */
public final class SimulatedClock implements Clock {
    public static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

    @Override
    public long nanos() {
        Scheduler scheduler = Scheduler.current();
        return scheduler == null ? 0 : scheduler.readClock();
    }

    @Override
    public long millis() {
        return START.plusNanos(nanos()).toEpochMilli();
    }

    @Override
    public void park(Duration wait) {
        Scheduler.current().park(wait);
    }
}
