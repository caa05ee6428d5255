package io.cleave.engine.support.time;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DatePatternTest {
    private static final Instant NOW = Instant.parse("2027-01-05T00:00:00Z");

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            dd/MMM/YYYY:HH:mm:ss Z | 15/Mar/2024:10:00:00 +0000 | 2024-03-15T10:00:00Z
            YYYY-MM-dd | 2024-12-30 | 2024-12-30T00:00:00Z
            YY.MM | 24.03 | 2024-03-01T00:00:00Z
            YYYY-DDD | 2024-075 | 2024-03-15T00:00:00Z
            yyyy-'W'ww | 2024-W11 | 2024-03-11T00:00:00Z
            yyyy-'W'ww EEE | 2025-W01 Tue | 2024-12-31T00:00:00Z
            yyyy-'Q'Q | 2024-Q3 | 2024-07-01T00:00:00Z
            yyyy-MM-dd hh:mm | 2024-03-15 10:30 | 2024-03-15T10:30:00Z
            yyyy-MM-dd a | 2024-03-15 PM | 2024-03-15T12:00:00Z
            yyyy-MM-dd mm:ss | 2024-03-15 30:05 | 2024-03-15T00:30:05Z
            yyyy-MM-dd HH:mmXXX VV | 2024-10-27 02:30+01:00 Europe/Paris | 2024-10-27T01:30:00Z
            """)
    void mappingsAndPipelinesKeepEveryPart(String pattern, String text, Instant expected) {
        assertThat(DateFormat.of(pattern).parse(text, false, ZoneOffset.UTC)).isEqualTo(expected.toEpochMilli());
        assertThat(DatePattern.of(pattern, DatePattern.ISO_ENGLISH, true).parseRecent(text, ZoneOffset.UTC, NOW))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "MMM d, Jan 20, 2027-01-20",
        "MMM d, Dec 31, 2026-12-31",
        "MMM d, Feb 29, 2024-02-29",
        "EEE MMM d, Fri Mar 15, 2024-03-15",
        "DDD, 075, 2026-03-16"
    })
    void aPipelineTakesTheLatestYearThatFits(String pattern, String text, LocalDate expected) {
        assertThat(DatePattern.of(pattern, Locale.ENGLISH, true).parseRecent(text, ZoneOffset.UTC, NOW))
                .isEqualTo(expected.atStartOfDay(ZoneOffset.UTC).toInstant());
    }

    @ParameterizedTest
    @CsvSource({"YYYY-MM-dd, 2023-02-29", "MM-dd, 02-30", "EEE YYYY-MM-dd, Mon 2024-03-15", "yyyy-MM Q, 2024-03 2"})
    void partsThatContradictEachOtherAreNoDate(String pattern, String text) {
        assertThat(DateFormat.of(pattern).reads(text)).isFalse();
        assertThatThrownBy(() -> DatePattern.of(pattern, Locale.ENGLISH, true).parseRecent(text, ZoneOffset.UTC, NOW))
                .isInstanceOf(DateTimeException.class);
    }

    @ParameterizedTest
    @CsvSource({
        "iso8601, 2024-03-15T10:00:00.123456789Z",
        "epoch_second, 1710496800.123456789",
        "epoch_millis, 1710496800123.456789",
        "date_time, 2024-03-15T10:00:00.123456789Z"
    })
    void aPipelineCanKeepNanoseconds(String format, String text) {
        assertThat(DateFormat.of("strict_date_optional_time_nanos")
                        .print(DateFormat.of(format).parseExactly(text, ZoneOffset.UTC), ZoneOffset.UTC))
                .isEqualTo("2024-03-15T10:00:00.123456789Z");
    }

    @Property(seed = "13", tries = 500)
    void writingWhatWasReadGivesTheSameText(
            @ForAll @IntRange(min = 0, max = 30_000) int day, @ForAll @IntRange(min = 1, max = 127) int parts) {
        List<String> letters = List.of("YYYY", "MM", "dd", "DDD", "EEE", "Q", "W");
        DateFormat format = DateFormat.of(IntStream.range(0, letters.size())
                .filter(part -> (parts >> part & 1) == 1)
                .mapToObj(letters::get)
                .collect(Collectors.joining(" ")));
        String text = format.print(day * 86_400_000L, ZoneOffset.UTC);

        assertThat(format.print(format.parse(text, false, ZoneOffset.UTC), ZoneOffset.UTC))
                .isEqualTo(text);
    }
}
