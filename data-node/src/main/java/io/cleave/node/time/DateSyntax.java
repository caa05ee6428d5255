package io.cleave.node.time;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalField;
import java.time.temporal.TemporalQueries;
import java.time.temporal.WeekFields;
import java.util.Locale;
import java.util.regex.Pattern;

/** One way to write a date. */
sealed interface DateSyntax {
    /** Milliseconds since the epoch, or {@link IsoDates#INVALID}. */
    long parse(String text, boolean roundUp, ZoneId zone);

    String print(long millis, ZoneId zone);

    record Iso(boolean strict) implements DateSyntax {
        private static final DateTimeFormatter PRINTER =
                DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSXXX", Locale.ROOT);

        @Override
        public long parse(String text, boolean roundUp, ZoneId zone) {
            return IsoDates.parse(text, strict, roundUp, zone);
        }

        @Override
        public String print(long millis, ZoneId zone) {
            return PRINTER.format(Instant.ofEpochMilli(millis).atZone(zone));
        }
    }

    /** The {@code scale} is the power of ten that turns the unit into milliseconds. */
    record Epoch(int scale) implements DateSyntax {
        private static final Pattern NUMBER = Pattern.compile("-?\\d{1,19}(\\.\\d{1,9})?([eE]\\+?\\d{1,2})?");

        @Override
        public long parse(String text, boolean roundUp, ZoneId zone) {
            if (!NUMBER.matcher(text).matches()) {
                return IsoDates.INVALID;
            }
            BigDecimal given = new BigDecimal(text);
            BigInteger millis =
                    given.movePointRight(scale).setScale(0, RoundingMode.FLOOR).toBigInteger();
            if (millis.bitLength() >= Long.SIZE) {
                return IsoDates.INVALID;
            }
            return millis.longValue() + (roundUp && scale > 0 && given.scale() <= 0 ? 999 : 0);
        }

        @Override
        public String print(long millis, ZoneId zone) {
            return BigDecimal.valueOf(millis, scale).stripTrailingZeros().toPlainString();
        }
    }

    record Patterned(DateTimeFormatter parser, DateTimeFormatter printer) implements DateSyntax {
        @Override
        public long parse(String text, boolean roundUp, ZoneId zone) {
            try {
                TemporalAccessor parsed = parser.parse(text);
                ZoneId given = parsed.query(TemporalQueries.zone());
                return date(parsed)
                        .atTime(time(parsed, roundUp))
                        .atZone(given == null ? zone : given)
                        .toInstant()
                        .toEpochMilli();
            } catch (DateTimeException | ArithmeticException _) {
                return IsoDates.INVALID;
            }
        }

        private static LocalDate date(TemporalAccessor parsed) {
            LocalDate date = parsed.query(TemporalQueries.localDate());
            if (date != null) {
                return date;
            }
            if (parsed.isSupported(WeekFields.ISO.weekBasedYear())) {
                return LocalDate.of(parsed.get(WeekFields.ISO.weekBasedYear()), 1, 4)
                        .with(IsoFields.WEEK_OF_WEEK_BASED_YEAR, part(parsed, WeekFields.ISO.weekOfWeekBasedYear(), 1))
                        .with(DayOfWeek.MONDAY);
            }
            return LocalDate.of(
                    part(parsed, ChronoField.YEAR, part(parsed, ChronoField.YEAR_OF_ERA, 1970)),
                    part(parsed, ChronoField.MONTH_OF_YEAR, 1),
                    part(parsed, ChronoField.DAY_OF_MONTH, 1));
        }

        private static int part(TemporalAccessor parsed, TemporalField field, int fallback) {
            return parsed.isSupported(field) ? parsed.get(field) : fallback;
        }

        private static LocalTime time(TemporalAccessor parsed, boolean roundUp) {
            LocalTime last = roundUp ? LocalTime.MAX : LocalTime.MIN;
            return LocalTime.of(
                    part(parsed, ChronoField.HOUR_OF_DAY, part(parsed, ChronoField.HOUR_OF_AMPM, last.getHour())),
                    part(parsed, ChronoField.MINUTE_OF_HOUR, last.getMinute()),
                    part(parsed, ChronoField.SECOND_OF_MINUTE, last.getSecond()),
                    part(parsed, ChronoField.NANO_OF_SECOND, last.getNano()));
        }

        @Override
        public String print(long millis, ZoneId zone) {
            return printer.format(Instant.ofEpochMilli(millis).atZone(zone));
        }
    }
}
