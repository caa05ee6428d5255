package io.cleave.engine.support.time;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One way to write a date. */
sealed interface DateSyntax {
    /** Milliseconds since the epoch, or {@link IsoDates#INVALID}. */
    long parse(String text, boolean roundUp, ZoneId zone);

    /** What a text that it has read says beyond the millisecond. */
    int nanosOfMilli(String text);

    String print(Instant time, ZoneId zone);

    /** With {@code nanos}, it prints a fraction of up to nine digits. */
    record Iso(boolean strict, boolean nanos) implements DateSyntax {
        private static final Pattern BEYOND_MILLIS = Pattern.compile("[.,]\\d{3}(\\d+)");
        private static final DateTimeFormatter NANO_PRINTER = new DateTimeFormatterBuilder()
                .appendPattern("uuuu-MM-dd'T'HH:mm:ss")
                .appendFraction(ChronoField.NANO_OF_SECOND, 3, 9, true)
                .appendPattern("XXX")
                .toFormatter(Locale.ROOT);
        private static final DateTimeFormatter PRINTER =
                DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSXXX", Locale.ROOT);

        @Override
        public long parse(String text, boolean roundUp, ZoneId zone) {
            return IsoDates.parse(text, strict, roundUp, zone);
        }

        @Override
        public int nanosOfMilli(String text) {
            Matcher digits = BEYOND_MILLIS.matcher(text);
            return digits.find() ? Integer.parseInt((digits.group(1) + "00000").substring(0, 6)) : 0;
        }

        @Override
        public String print(Instant time, ZoneId zone) {
            return (nanos ? NANO_PRINTER : PRINTER).format(time.atZone(zone));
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
        public int nanosOfMilli(String text) {
            BigDecimal millis = new BigDecimal(text).movePointRight(scale);
            return millis.subtract(millis.setScale(0, RoundingMode.FLOOR))
                    .movePointRight(6)
                    .intValue();
        }

        @Override
        public String print(Instant time, ZoneId zone) {
            return BigDecimal.valueOf(time.toEpochMilli(), scale)
                    .add(BigDecimal.valueOf(time.get(ChronoField.NANO_OF_SECOND) % 1_000_000, scale + 6))
                    .stripTrailingZeros()
                    .toPlainString();
        }
    }

    record Patterned(DatePattern parser, DatePattern printer) implements DateSyntax {
        @Override
        public long parse(String text, boolean roundUp, ZoneId zone) {
            try {
                return parser.parse(text, roundUp, zone).toEpochMilli();
            } catch (DateTimeException | ArithmeticException _) {
                return IsoDates.INVALID;
            }
        }

        @Override
        public int nanosOfMilli(String text) {
            return parser.parse(text, false, ZoneOffset.UTC).get(ChronoField.NANO_OF_SECOND) % 1_000_000;
        }

        @Override
        public String print(Instant time, ZoneId zone) {
            return printer.print(time, zone);
        }
    }
}
