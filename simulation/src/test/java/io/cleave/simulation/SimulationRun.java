package io.cleave.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.simulation.history.History;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.ThreadLocalRandom;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What {@code ./cleave simulate} runs: one seed with its story, or as many as fit the time. */
@Tag("long")
class SimulationRun {
    @Test
    void run() {
        Long given = Long.getLong("simulation.seed");
        Long minutes = Long.getLong("simulation.minutes");
        if (given != null && minutes == null) {
            System.out.print(new History(given).get());
            return;
        }
        long first = given != null ? given : ThreadLocalRandom.current().nextLong(1L << 40);
        Instant end = Instant.now().plus(Duration.ofMinutes(minutes == null ? 1 : minutes));
        long next = first;
        while (Instant.now().isBefore(end)) {
            assertThat(new History(next++).get()).contains("ends with");
        }
        System.out.printf("%d histories, from seed %d on, kept every promise%n", next - first, first);
    }
}
