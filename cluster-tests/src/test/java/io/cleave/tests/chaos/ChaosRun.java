package io.cleave.tests.chaos;

import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What {@code ./cleave chaos} runs. */
@Tag("long")
class ChaosRun {
    @Test
    void keepsThePromises() {
        long end = System.nanoTime()
                + Duration.ofMinutes(Long.getLong("chaos.minutes", 10)).toNanos();
        Chaos.run(Long.getLong("chaos.seed", new Random().nextInt(1_000_000)), _ -> System.nanoTime() < end);
    }
}
