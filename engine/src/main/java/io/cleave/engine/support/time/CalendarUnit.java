package io.cleave.engine.support.time;

import io.cleave.engine.support.json.Options;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.util.Locale;

/** The units of date math and of calendar intervals. */
public enum CalendarUnit {
    SECOND('s', 1, ChronoUnit.SECONDS),
    MINUTE('m', 1, ChronoUnit.MINUTES),
    HOUR('h', 1, ChronoUnit.HOURS),
    DAY('d', 1, ChronoUnit.DAYS),
    WEEK('w', 1, ChronoUnit.WEEKS),
    MONTH('M', 1, ChronoUnit.MONTHS),
    QUARTER('q', 3, ChronoUnit.MONTHS),
    YEAR('y', 1, ChronoUnit.YEARS);

    private final char symbol;
    private final int count;
    private final ChronoUnit unit;

    CalendarUnit(char symbol, int count, ChronoUnit unit) {
        this.symbol = symbol;
        this.count = count;
        this.unit = unit;
    }

    /** Reads {@code month} or {@code 1M}. */
    public static CalendarUnit named(String name) {
        for (CalendarUnit unit : values()) {
            if (name.equals(unit.name().toLowerCase(Locale.ROOT)) || name.equals("1" + unit.symbol)) {
                return unit;
            }
        }
        throw Options.illegal("The supplied interval [%s] could not be parsed as a calendar interval.".formatted(name));
    }

    Duration typicalLength() {
        return unit.getDuration().multipliedBy(count);
    }

    ZonedDateTime add(ZonedDateTime time, long amount) {
        return time.plus(amount * count, unit);
    }

    ZonedDateTime floor(ZonedDateTime time) {
        LocalDate day = time.toLocalDate();
        return switch (this) {
            case SECOND, MINUTE, HOUR -> time.truncatedTo(unit);
            case DAY -> day.atStartOfDay(time.getZone());
            case WEEK -> day.with(DayOfWeek.MONDAY).atStartOfDay(time.getZone());
            case MONTH -> day.withDayOfMonth(1).atStartOfDay(time.getZone());
            case QUARTER -> day.with(IsoFields.DAY_OF_QUARTER, 1).atStartOfDay(time.getZone());
            case YEAR -> day.withDayOfYear(1).atStartOfDay(time.getZone());
        };
    }
}
