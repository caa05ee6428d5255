package io.cleave.node.coordination.backup.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cleave.model.error.CleaveException;
import io.cleave.node.shard.repository.Snapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SchedulesTest {
    /** A Friday. */
    private static final Instant NOON = Instant.parse("2027-01-08T12:00:00Z");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0 30 1 * * ?     | 2027-01-09T01:30:00Z
            0 0 12 * * ? *   | 2027-01-09T12:00:00Z
            0 0 0 ? * 1      | 2027-01-10T00:00:00Z
            0 0 0 ? * 7      | 2027-01-09T00:00:00Z
            0 0 0 ? * 2-6    | 2027-01-11T00:00:00Z
            0 0 0 ? * MON    | 2027-01-11T00:00:00Z
            0 0 0 ? * */2    | 2027-01-09T00:00:00Z
            0 0 0 ? * 6#3    | 2027-01-15T00:00:00Z
            0 0 0 ? * 1L     | 2027-01-31T00:00:00Z
            0 0 0 L * ?      | 2027-01-31T00:00:00Z
            90m              | 2027-01-08T13:30:00Z
            """)
    void aScheduleReadsAsInElasticsearch(String schedule, Instant next) {
        assertThat(Schedule.parse(schedule, NOON).after(NOON)).isEqualTo(next);
    }

    @ParameterizedTest
    @ValueSource(strings = {"30 1 * * *", "0 0 0 ? * 0", "0 0 0 30 2 ?", "0 0 0 * * ? 2030", "0s", "-1", "daily"})
    void aScheduleThatCannotWorkIsRefused(String schedule) {
        assertThatThrownBy(() -> Schedule.parse(schedule, NOON))
                .isInstanceOf(CleaveException.class)
                .hasMessageContaining("schedule");
    }

    private static Snapshot aged(int days, boolean failed) {
        long start = NOON.minus(Duration.ofDays(days)).toEpochMilli();
        return new Snapshot(
                days + (failed ? "-failed" : ""),
                "",
                List.of(),
                List.of(),
                1,
                true,
                Map.of(),
                start,
                start + 1,
                failed ? "no" : null);
    }

    @Test
    void failuresDoNotCountTowardsWhatIsKept() {
        List<Snapshot> snapshots = List.of(
                aged(50, false), aged(45, true), aged(40, false), aged(35, false), aged(2, true), aged(1, true));

        assertThat(new Retention(Duration.ofDays(30), 2, 9).expired(snapshots, NOON))
                .extracting(Snapshot::name)
                .containsExactly("45-failed", "50");
        assertThat(new Retention(null, 1, 1).expired(snapshots, NOON))
                .extracting(Snapshot::name)
                .containsExactly("40", "45-failed", "50");
    }

    @Property(seed = "19", tries = 200)
    void theNewestGoodSnapshotsAlwaysStay(
            @ForAll @Size(max = 20) List<Boolean> failed,
            @ForAll @IntRange(min = 1, max = 4) int least,
            @ForAll @IntRange(min = 1, max = 20) int days) {
        List<Snapshot> snapshots = IntStream.range(0, failed.size())
                .mapToObj(at -> aged(failed.size() - at, failed.get(at)))
                .toList();
        List<Snapshot> newest = snapshots.reversed().stream()
                .filter(snapshot -> snapshot.failure() == null)
                .limit(least)
                .toList();

        assertThat(new Retention(Duration.ofDays(days), least, least + 2).expired(snapshots, NOON))
                .noneMatch(newest::contains);
    }
}
