package io.cleave.model.control;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class ActivityTest {
    private static Activity searchesOf(long millis, long count) {
        return new Activity(
                "n",
                5,
                0,
                count,
                Activity.BOUNDS.stream()
                        .map(bound -> bound.compareTo(Duration.ofMillis(millis)) >= 0 ? count : 0)
                        .toList());
    }

    @Test
    void aPercentileIsOfAllNodesSearchesTogether() {
        assertThat(Activity.latency(List.of(searchesOf(2, 96), searchesOf(400, 4)), 0.95))
                .isBetween(1.0, 2.5);
        assertThat(Activity.latency(List.of(searchesOf(2, 90), searchesOf(400, 10)), 0.95))
                .isBetween(250.0, 500.0);
        assertThat(Activity.latency(List.of(searchesOf(99_000, 1)), 0.95)).isEqualTo(30_000);
        assertThat(Activity.latency(List.of(searchesOf(2, 0)), 0.95)).isNaN();
    }
}
