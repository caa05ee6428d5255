package io.cleave.model.units;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class UnitsTest {
    @Test
    void readsTimes() {
        assertThat(TimeValue.parse("500ms", "timeout")).isEqualTo(Duration.ofMillis(500));
        assertThat(TimeValue.parse("2m", "timeout")).isEqualTo(Duration.ofMinutes(2));
        assertThat(TimeValue.parse("-1", "timeout")).isNegative();
        assertThat(TimeValue.parse("999999999999999999d", "timeout")).isEqualTo(Duration.ofDays(36_500));
    }

    @Test
    void refusesTimesByName() {
        for (String text : List.of("", "5", "1.5s", "-2s", "1w")) {
            assertThatThrownBy(() -> TimeValue.parse(text, "timeout")).hasMessageContaining("[timeout]");
        }
    }

    @Test
    void readsAndWritesSizes() {
        assertThat(ByteSize.parse("1.5kb", "size")).isEqualTo(1536);
        assertThat(ByteSize.parse("2G", "size")).isEqualTo(2L << 30);
        assertThatThrownBy(() -> ByteSize.parse("12", "size")).hasMessageContaining("[size]");
        assertThat(Stream.of(0L, 1023L, 1536L, 1L << 30).map(ByteSize::format))
                .containsExactly("0b", "1023b", "1.5kb", "1gb");
    }
}
