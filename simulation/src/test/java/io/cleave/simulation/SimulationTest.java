package io.cleave.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.simulation.history.History;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SimulationTest {
    private static final int QUICK_HISTORIES = 40;

    @Test
    void everyHistoryKeepsThePromises() {
        assertThat(LongStream.range(0, QUICK_HISTORIES)
                        .mapToObj(seed -> new History(seed).get())
                        .collect(Collectors.joining()))
                .contains("RETIRED", "term 3", "loses power", "is paused", "is cut from", "repeated");
    }

    @Test
    void aSeedAlwaysGivesTheSameHistory() {
        for (long seed = 1000; seed < 1004; seed++) {
            assertThat(new History(seed).get()).isEqualTo(new History(seed).get());
        }
    }
}
