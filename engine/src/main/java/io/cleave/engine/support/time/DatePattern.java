package io.cleave.engine.support.time;

import static java.util.Objects.requireNonNullElse;

import io.cleave.engine.support.json.Options;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalField;
import java.time.temporal.TemporalQueries;
import java.time.temporal.WeekFields;
import java.util.IllformedLocaleException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A pattern of Java's date letters, for mappings and pipelines alike. A date that it gives agrees with every part that
 * it has read; a text whose parts contradict each other is not a date.
 */
public final class DatePattern {
    /** British English has ISO weeks, but spells September "Sept"; so this takes its weeks alone. */
    static final Locale ISO_ENGLISH = Locale.forLanguageTag("en-u-fw-mon-rg-gbzzzz");

    private static final String OUTSIDE_QUOTES = "(?=[^']*+(?:'[^']*+'[^']*+)*+$)";

    /** Within this many years, every day of the calendar falls on every day of the week. */
    private static final int CYCLE_YEARS = 40;

    private final DateTimeFormatter formatter;
    private final WeekFields weeks;
    private final List<TemporalField> dateParts;

    /** The builder must read the date as the pattern does. */
    DatePattern(String pattern, DateTimeFormatterBuilder builder, Locale locale) {
        // Any other style would turn 31 February into the 28th.
        formatter = builder.toFormatter(locale).withResolverStyle(ResolverStyle.STRICT);
        weeks = WeekFields.of(locale);
        Map<Character, TemporalField> byLetter = Map.ofEntries(
                Map.entry('G', ChronoField.ERA),
                Map.entry('u', ChronoField.YEAR),
                Map.entry('y', ChronoField.YEAR),
                Map.entry('Y', weeks.weekBasedYear()),
                Map.entry('Q', IsoFields.QUARTER_OF_YEAR),
                Map.entry('q', IsoFields.QUARTER_OF_YEAR),
                Map.entry('M', ChronoField.MONTH_OF_YEAR),
                Map.entry('L', ChronoField.MONTH_OF_YEAR),
                Map.entry('w', weeks.weekOfWeekBasedYear()),
                Map.entry('W', weeks.weekOfMonth()),
                Map.entry('F', ChronoField.ALIGNED_WEEK_OF_MONTH),
                Map.entry('D', ChronoField.DAY_OF_YEAR),
                Map.entry('d', ChronoField.DAY_OF_MONTH),
                Map.entry('E', ChronoField.DAY_OF_WEEK),
                Map.entry('e', ChronoField.DAY_OF_WEEK),
                Map.entry('c', ChronoField.DAY_OF_WEEK));
        dateParts = lettersOf(pattern)
                .chars()
                .mapToObj(letter -> byLetter.get((char) letter))
                .filter(Objects::nonNull)
                .distinct()
                .toList();
    }

    private static String lettersOf(String pattern) {
        return pattern.replaceAll("'[^']*+'", "");
    }

    public static DatePattern of(String pattern, Locale locale, boolean ignoresCase) {
        DateTimeFormatterBuilder builder = new DateTimeFormatterBuilder();
        try {
            String meant = withMeantYears(pattern);
            return new DatePattern(
                    meant, (ignoresCase ? builder.parseCaseInsensitive() : builder).appendPattern(meant), locale);
        } catch (IllegalArgumentException failure) {
            throw Options.illegal("Invalid format: [%s]: %s".formatted(pattern, failure.getMessage()));
        }
    }

    /** Y is the year that a week belongs to, and y the one that a month does. People write either for both. */
    private static String withMeantYears(String pattern) {
        String letters = lettersOf(pattern);
        boolean weekly = letters.contains("w");
        boolean monthly = letters.chars().anyMatch(letter -> "MLdDQq".indexOf(letter) >= 0);
        if (weekly && !monthly) {
            return pattern.replaceAll("[yu]" + OUTSIDE_QUOTES, "Y");
        }
        // With the year of the era, strict parsing would also want the era.
        String calendarYear = letters.contains("G") ? "y" : "u";
        return pattern.replaceAll((weekly ? "y" : "[yY]") + OUTSIDE_QUOTES, calendarYear);
    }

    /**
     * Reads a date, which is in 1970, or as soon after as its parts allow, if it has no year.
     *
     * @param roundUp whether the parts of the time that are left out take their highest value
     * @throws DateTimeException if the text is not a date
     */
    Instant parse(String text, boolean roundUp, ZoneId zone) {
        TemporalAccessor parsed = formatter.parse(text);
        return moment(parsed, date(parsed, 1970, 1, LocalDate.MAX), roundUp, zone);
    }

    /**
     * Reads a date that, if it has no year as in syslog, is the latest one that is not over a month ahead.
     *
     * @throws DateTimeException if the text is not a date
     */
    public Instant parseRecent(String text, ZoneId zone, Instant now) {
        TemporalAccessor parsed = formatter.parse(text);
        LocalDate today = LocalDate.ofInstant(now, zoneOf(parsed, zone));
        return moment(parsed, date(parsed, today.getYear(), -1, today.plusMonths(1)), false, zone);
    }

    private LocalDate date(TemporalAccessor parsed, int firstGuess, int step, LocalDate latestGuess) {
        LocalDate whole = parsed.query(TemporalQueries.localDate());
        if (whole != null) {
            return whole;
        }
        List<TemporalField> read =
                dateParts.stream().filter(parsed::isSupported).toList();
        TemporalField year = Stream.of(ChronoField.YEAR, weeks.weekBasedYear())
                .filter(read::contains)
                .findFirst()
                .orElse(null);
        for (int tried = 0; tried < (year == null ? CYCLE_YEARS : 1); tried++) {
            LocalDate date = firstAgreeing(parsed, read, year == null ? firstGuess + step * tried : parsed.get(year));
            if (date != null && (year != null || !date.isAfter(latestGuess))) {
                return date;
            }
        }
        throw new DateTimeException("its parts contradict each other");
    }

    /** The first day of a year that has all the parts which were read, if there is one. */
    private @Nullable LocalDate firstAgreeing(TemporalAccessor parsed, List<TemporalField> read, int year) {
        LocalDate first = LocalDate.of(year, part(parsed, ChronoField.MONTH_OF_YEAR, 1), 1);
        LocalDate end = read.contains(ChronoField.MONTH_OF_YEAR) ? first.plusMonths(1) : first.plusYears(1);
        if (read.contains(weeks.weekBasedYear())) {
            first = first.minusWeeks(1);
            end = end.plusWeeks(1);
        } else if (read.contains(ChronoField.DAY_OF_MONTH)) {
            first = first.plusDays(parsed.get(ChronoField.DAY_OF_MONTH) - 1L);
        }
        return first.isBefore(end)
                ? first.datesUntil(end)
                        .filter(day -> read.stream().allMatch(part -> day.getLong(part) == parsed.getLong(part)))
                        .findFirst()
                        .orElse(null)
                : null;
    }

    private static Instant moment(TemporalAccessor parsed, LocalDate date, boolean roundUp, ZoneId zone) {
        LocalTime last = roundUp ? LocalTime.MAX : LocalTime.MIN;
        int hour = parsed.isSupported(ChronoField.AMPM_OF_DAY)
                ? 12 * parsed.get(ChronoField.AMPM_OF_DAY) + last.getHour() % 12
                : part(parsed, ChronoField.HOUR_OF_AMPM, last.getHour());
        return date.atTime(
                        part(parsed, ChronoField.HOUR_OF_DAY, hour),
                        part(parsed, ChronoField.MINUTE_OF_HOUR, last.getMinute()),
                        part(parsed, ChronoField.SECOND_OF_MINUTE, last.getSecond()),
                        part(parsed, ChronoField.NANO_OF_SECOND, last.getNano()))
                .atZone(zoneOf(parsed, zone))
                .toInstant();
    }

    /** An offset says more than a region does, in the hour that the region's clocks repeat. */
    private static ZoneId zoneOf(TemporalAccessor parsed, ZoneId fallback) {
        ZoneId offset = parsed.query(TemporalQueries.offset());
        return offset != null ? offset : requireNonNullElse(parsed.query(TemporalQueries.zoneId()), fallback);
    }

    private static int part(TemporalAccessor parsed, TemporalField field, int fallback) {
        return parsed.isSupported(field) ? parsed.get(field) : fallback;
    }

    String print(Instant time, ZoneId zone) {
        return formatter.format(time.atZone(zone));
    }

    /** Reads {@code de-CH}, or {@code de_CH}. */
    public static Locale locale(String tag) {
        try {
            return new Locale.Builder()
                    .setLanguageTag(tag.equalsIgnoreCase("english") ? "en" : tag.replace('_', '-'))
                    .build();
        } catch (IllformedLocaleException _) {
            throw Options.illegal("[%s] is not a locale".formatted(tag));
        }
    }
}
