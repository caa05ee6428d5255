package io.cleave.engine.support.concurrent;

import java.time.Duration;
import java.util.ServiceLoader;
import java.util.concurrent.locks.LockSupport;

/** The time that decisions rest on, and the waits for it. A simulation provides its own as a service. */
public interface Clock {
    Clock MACHINE = ServiceLoader.load(Clock.class, Clock.class.getClassLoader())
            .findFirst()
            .orElseGet(BootClock::new);

    /** Never goes back, and keeps running while the machine is suspended. */
    long nanos();

    /** The time of day, since 1970. */
    long millis();

    /** As {@link LockSupport#parkNanos}: it may return early. */
    void park(Duration wait);
}
