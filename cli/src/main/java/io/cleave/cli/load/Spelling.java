package io.cleave.cli.load;

import static java.util.Objects.requireNonNullElse;

import io.cleave.cli.load.FormatOptions.ColumnType;
import io.cleave.cli.load.FormatOptions.Decimal;
import io.cleave.cli.terminal.CommandException;
import java.text.Format;
import java.text.Normalizer;
import java.text.ParsePosition;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One way in which people write values of one type. */
sealed interface Spelling {
    Spelling TRUTH = new Truth();
    Spelling POINT = Numeral.of(Decimal.POINT, "\\.", ",");
    Spelling COMMA = Numeral.of(Decimal.COMMA, ",", "\\.");
    List<Spelling> DATES = Stream.of(
                    "yyyy-M-d",
                    "yyyy/M/d",
                    "d/M/yyyy",
                    "M/d/yyyy",
                    "d.M.yyyy",
                    "d-M-yyyy",
                    "M-d-yyyy",
                    "d MMM yyyy",
                    "d MMMM yyyy",
                    "d-MMM-yyyy",
                    "MMM d[,] yyyy",
                    "MMMM d[,] yyyy")
            .<Spelling>map(Day::of)
            .toList();

    ColumnType type();

    /** The value as JSON has it, without quotes; null if the cell is not written this way. */
    @Nullable
    String read(String cell);

    static boolean isNumberOrDate(String cell) {
        return Stream.concat(Stream.of(POINT, COMMA), DATES.stream()).anyMatch(spelling -> spelling.read(cell) != null);
    }

    record Truth() implements Spelling {
        @Override
        public ColumnType type() {
            return ColumnType.BOOLEAN;
        }

        @Override
        public @Nullable String read(String cell) {
            return cell.equalsIgnoreCase("true") ? "true" : cell.equalsIgnoreCase("false") ? "false" : null;
        }
    }

    /** A leading zero or plus, or more digits than a long is sure to hold, marks a code and not a number. */
    record Numeral(Decimal mark, Pattern pattern) implements Spelling {
        private static final Pattern PLAIN = Pattern.compile("-?(?:0|[1-9]\\d{0,17})");
        private static final Pattern NOT_DIGITS = Pattern.compile("\\D");

        private static final Pattern NEGATIVE = Pattern.compile("\\((\\d.{0,30}[.,]\\d+)\\)|(\\d.{0,30}[.,]\\d+)-");

        /** Narrows full-width characters, and moves an accountant's minus to the front: (1.50) and 1.50- have one. */
        private static String inPlainSigns(String cell) {
            boolean wide = !cell.isEmpty()
                    && Character.UnicodeBlock.HALFWIDTH_AND_FULLWIDTH_FORMS.equals(
                            Character.UnicodeBlock.of(cell.charAt(0)));
            String narrow = wide ? Normalizer.normalize(cell, Normalizer.Form.NFKC) : cell;
            Matcher negative = NEGATIVE.matcher(narrow);
            return negative.matches() ? "-" + requireNonNullElse(negative.group(1), negative.group(2)) : narrow;
        }

        static Numeral of(Decimal mark, String decimal, String thousands) {
            return new Numeral(
                    mark,
                    Pattern.compile(
                            "([-\u2212])?(0|[1-9]\\d{0,17}|[1-9]\\d{0,2}(?:[%s'\u2019\u00a0\u2007-\u200a\u202f]\\d{3}){1,5}|(?=%s))(?:%s(\\d{1,40}))?([eE][-+]?\\d{1,2})?"
                                    .formatted(thousands, decimal, decimal)));
        }

        @Override
        public ColumnType type() {
            return ColumnType.NUMBER;
        }

        @Override
        public @Nullable String read(String cell) {
            if (PLAIN.matcher(cell).matches()) {
                return cell;
            }
            Matcher parts = pattern.matcher(inPlainSigns(cell));
            if (!parts.matches()) {
                return null;
            }
            return (parts.group(1) == null ? "" : "-")
                    + (parts.group(2).isEmpty()
                            ? "0"
                            : NOT_DIGITS.matcher(parts.group(2)).replaceAll(""))
                    + (parts.group(3) == null ? "" : "." + parts.group(3))
                    + requireNonNullElse(parts.group(4), "");
        }
    }

    /** A date, which a time and an offset may follow. */
    record Day(String pattern, Format format) implements Spelling {
        private static final int FIRST_TWO_DIGIT_YEAR = 1950;

        static Day of(String pattern) {
            DateTimeFormatterBuilder builder = new DateTimeFormatterBuilder().parseCaseInsensitive();
            try {
                String[] aroundShortYear = Spaces.plain(pattern).split("(?<!y)yy(?!y)", 2);
                builder.appendPattern(aroundShortYear[0].replace("yyyy", "uuuu"));
                if (aroundShortYear.length == 2) {
                    builder.appendValueReduced(ChronoField.YEAR, 2, 2, FIRST_TWO_DIGIT_YEAR)
                            .appendPattern(aroundShortYear[1]);
                }
            } catch (IllegalArgumentException failure) {
                throw new CommandException(
                        "--date-format %s is no pattern: %s".formatted(pattern, failure.getMessage()));
            }
            builder.appendPattern("[[','][' ']['T'][h:mm[:ss][' ']a][H:mm[:ss")
                    .optionalStart()
                    .appendFraction(ChronoField.NANO_OF_SECOND, 1, 9, true)
                    .optionalEnd()
                    .appendPattern("]][' '][XXX][X]]");
            return new Day(
                    pattern,
                    builder.toFormatter(Locale.ENGLISH)
                            .withResolverStyle(ResolverStyle.STRICT)
                            .toFormat());
        }

        @Override
        public ColumnType type() {
            return ColumnType.DATE;
        }

        @Override
        public @Nullable String read(String cell) {
            ParsePosition position = new ParsePosition(0);
            if (!(format.parseObject(Spaces.plain(cell), position) instanceof TemporalAccessor parsed)
                    || position.getIndex() < cell.length()) {
                return null;
            }
            LocalDate date = parsed.query(TemporalQueries.localDate());
            LocalTime time = parsed.query(TemporalQueries.localTime());
            ZoneOffset offset = parsed.query(TemporalQueries.offset());
            if (date == null || time == null) {
                return date == null || offset != null ? null : date.toString();
            }
            return date + "T" + DateTimeFormatter.ISO_LOCAL_TIME.format(time) + (offset == null ? "" : offset);
        }
    }
}
