package io.cleave.engine.support.time;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;

class DatesTest {
    private static final List<ZoneId> ZONES = Stream.of(
                    "Z", "+05:30", "Europe/Paris", "America/Sao_Paulo", "Australia/Lord_Howe", "Pacific/Apia")
            .map(ZoneId::of)
            .toList();

    @Property(seed = "7")
    void readsWhatTheJdkWrites(
            @ForAll @LongRange(min = -9_000_000_000_000L, max = 90_000_000_000_000L) long millis,
            @ForAll @IntRange(min = -48, max = 48) int quarters) {
        OffsetDateTime time = Instant.ofEpochMilli(millis).atOffset(ZoneOffset.ofTotalSeconds(quarters * 900));
        assertThat(DateFormat.DEFAULT.parse(time.toString(), false, ZoneOffset.UTC))
                .isEqualTo(millis);
        for (String name : List.of(
                "strict_date_optional_time",
                "epoch_second",
                "date_time",
                "basic_date_time",
                "week_date_time",
                "ordinal_date_time",
                "yyyy/MMM/dd 'y' hh:mm:ss.SSS a Z")) {
            DateFormat format = DateFormat.of(name);
            assertThat(format.parse(format.print(millis, time.getOffset()), false, ZoneOffset.UTC))
                    .as(name)
                    .isEqualTo(millis);
        }
    }

    @Property(seed = "8")
    void takesOnlyDaysThatExist(
            @ForAll @IntRange(min = 1899, max = 2101) int year,
            @ForAll @IntRange(max = 13) int month,
            @ForAll @IntRange(max = 32) int day) {
        boolean exists = month >= 1 && month <= 12 && YearMonth.of(year, month).isValidDay(day);
        for (String name : List.of("strict_date_optional_time", "yyyy-MM-dd")) {
            assertThat(DateFormat.of(name).reads("%d-%02d-%02d".formatted(year, month, day)))
                    .isEqualTo(exists);
        }
    }

    @Property(seed = "9", tries = 3000)
    void bucketsTileTimeAcrossClockChanges(@ForAll long seed, @ForAll CalendarUnit unit) {
        Random random = new Random(seed);
        ZoneId zone = ZONES.get(random.nextInt(ZONES.size()));
        ZoneOffsetTransition change =
                zone.getRules().nextTransition(Instant.ofEpochSecond(random.nextLong(1_000_000_000, 1_500_000_000)));
        long time = (change == null ? 0 : change.toEpochSecond() * 1000) + random.nextLong(-100_000_000, 100_000_000);
        Rounding rounding = random.nextBoolean()
                ? new Rounding.ByCalendar(unit, zone, 0)
                : new Rounding.Fixed(random.nextInt(1, 100) * 1_200_000L, zone.getRules(), 3_600_000);
        long start = rounding.floor(time);
        assertThat(time).as("%s", rounding).isBetween(start, rounding.next(start) - 1);
        assertThat(rounding.floor(start)).as("%s at %d", rounding, time).isEqualTo(start);
    }

    @Test
    void doesDateMath() {
        DateMath math = new DateMath(
                DateFormat.DEFAULT,
                ZoneId.of("Europe/Paris"),
                Instant.parse("2024-03-31T12:00:00Z").toEpochMilli());
        assertThat(Instant.ofEpochMilli(math.parse("now-1M/d", false))).hasToString("2024-02-28T23:00:00Z");
        assertThat(Instant.ofEpochMilli(math.parse("now/d", true))).hasToString("2024-03-31T21:59:59.999Z");
        assertThatThrownBy(() -> math.parse("now+1x", false)).hasMessageContaining("+1x");
    }

    @Test
    void weeksAreThoseOfIso() {
        assertThat(DateFormat.of("week_date")
                        .print(Instant.parse("2021-01-03T00:00:00Z").toEpochMilli(), ZoneOffset.UTC))
                .isEqualTo("2020-W53-7");
    }
}
