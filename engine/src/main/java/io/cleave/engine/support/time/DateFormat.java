package io.cleave.engine.support.time;

import io.cleave.engine.support.json.Options;
import io.cleave.model.error.CleaveException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** A {@code format}: names or patterns joined by {@code ||}. Any of them reads a date, and the first writes it. */
public final class DateFormat {
    private static final String DATE = "uuuu-MM-dd";
    private static final String WEEK_DATE = "YYYY-'W'ww-e";
    private static final Map<String, String> NAMED = named();

    public static final DateFormat DEFAULT = of("strict_date_optional_time||epoch_millis");

    private final String name;
    private final List<DateSyntax> syntaxes;

    private DateFormat(String name, List<DateSyntax> syntaxes) {
        this.name = name;
        this.syntaxes = syntaxes;
    }

    public static DateFormat of(String format) {
        return of(format, DatePattern.ISO_ENGLISH);
    }

    /** The format that the {@code format} and the {@code locale} of a field ask for. */
    public static DateFormat read(Options options, DateFormat usual) {
        String format = options.string("format");
        String locale = options.string("locale", "root");
        Locale names = locale.isEmpty() || locale.equalsIgnoreCase("root")
                ? DatePattern.ISO_ENGLISH
                : DatePattern.locale(locale);
        return format == null ? usual : of(format, names);
    }

    private static DateFormat of(String format, Locale locale) {
        return new DateFormat(
                format,
                Arrays.stream(format.split("\\|\\|", -1))
                        .map(name -> syntax(name, locale))
                        .toList());
    }

    private static Map<String, String> named() {
        Map<String, String> patterns = new HashMap<>(Map.of(
                "year",
                "uuuu",
                "year_month",
                "uuuu-MM",
                "year_month_day",
                DATE,
                "weekyear",
                "YYYY",
                "weekyear_week",
                "YYYY-'W'ww",
                "weekyear_week_day",
                WEEK_DATE));
        Map.of(
                        "date",
                        DATE,
                        "ordinal_date",
                        "uuuu-DDD",
                        "week_date",
                        WEEK_DATE,
                        "basic_date",
                        "uuuuMMdd",
                        "basic_ordinal_date",
                        "uuuuDDD",
                        "basic_week_date",
                        "YYYY'W'wwe")
                .forEach((date, pattern) -> {
                    String time = date.startsWith("basic") ? "'T'HHmmss" : "'T'HH:mm:ss";
                    patterns.put(date, pattern);
                    patterns.put(date + "_time", pattern + time + ".SSSXXX");
                    patterns.put(date + "_time_no_millis", pattern + time + "XXX");
                });
        Map.of("time", "HH:mm:ss", "t_time", "'T'HH:mm:ss", "basic_time", "HHmmss", "basic_t_time", "'T'HHmmss")
                .forEach((time, pattern) -> {
                    patterns.put(time, pattern + ".SSSXXX");
                    patterns.put(time + "_no_millis", pattern + "XXX");
                });
        Map.of(
                        "hour",
                        "HH",
                        "hour_minute",
                        "HH:mm",
                        "hour_minute_second",
                        "HH:mm:ss",
                        "hour_minute_second_millis",
                        "HH:mm:ss.SSS",
                        "hour_minute_second_fraction",
                        "HH:mm:ss.SSS")
                .forEach((time, pattern) -> {
                    patterns.put(time, pattern);
                    patterns.put("date_" + time, DATE + "'T'" + pattern);
                });
        return Map.copyOf(patterns);
    }

    private static DateSyntax syntax(String name, Locale locale) {
        return switch (name) {
            case "strict_date_optional_time", "iso8601" -> new DateSyntax.Iso(true, false);
            case "strict_date_optional_time_nanos" -> new DateSyntax.Iso(true, true);
            case "date_optional_time" -> new DateSyntax.Iso(false, false);
            case "epoch_millis" -> new DateSyntax.Epoch(0);
            case "epoch_second" -> new DateSyntax.Epoch(3);
            default -> patterned(name, locale);
        };
    }

    private static DateSyntax patterned(String name, Locale locale) {
        String named = NAMED.get(name.replaceFirst("^strict_", ""));
        if (named == null) {
            DatePattern custom = DatePattern.of(name, locale, false);
            return new DateSyntax.Patterned(custom, custom);
        }
        boolean padded = name.startsWith("strict_") || name.startsWith("basic_");
        return new DateSyntax.Patterned(
                namedParser(padded ? named : named.replaceAll("([MdHms])\\1", "$1")),
                DatePattern.of(named, DatePattern.ISO_ENGLISH, false));
    }

    /** A named format reads a fraction of any length, and an offset with or without its colon. */
    private static DatePattern namedParser(String pattern) {
        DateTimeFormatterBuilder builder = new DateTimeFormatterBuilder()
                .appendPattern(pattern.replace(".SSS", "").replace("XXX", ""));
        if (pattern.contains(".SSS")) {
            builder.appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true);
        }
        return new DatePattern(
                pattern,
                pattern.endsWith("XXX") ? builder.parseLenient().appendOffset("+HH", "Z") : builder,
                DatePattern.ISO_ENGLISH);
    }

    /** Whether the text names a format, and is not a pattern. */
    public static boolean isNamed(String format) {
        return NAMED.containsKey(format) || format.equals("iso8601") || format.matches("[a-z]+(_[a-z]+)+");
    }

    /** Writes as this does, and also reads what the other does. */
    public DateFormat or(DateFormat other) {
        return new DateFormat(
                name + "||" + other.name,
                Stream.concat(syntaxes.stream(), other.syntaxes.stream()).toList());
    }

    public String name() {
        return name;
    }

    public boolean reads(String text) {
        return tryParse(text, false, ZoneOffset.UTC) != IsoDates.INVALID;
    }

    /**
     * Milliseconds since the epoch.
     *
     * @param roundUp whether the parts of the time that are left out take their highest value
     * @param zone for a date that names none
     */
    public long parse(String text, boolean roundUp, ZoneId zone) {
        long millis = tryParse(text, roundUp, zone);
        if (millis == IsoDates.INVALID) {
            throw unreadable(text);
        }
        return millis;
    }

    /**
     * Reads a JSON number as a document's is read, with two exceptions. A small one is not an ISO year if the format
     * counts from the epoch too, and one that is nothing like a date of the format is milliseconds.
     */
    long parse(Number number, boolean roundUp, ZoneId zone) {
        String text = number instanceof Double decimal && Double.isFinite(decimal)
                ? BigDecimal.valueOf(decimal).stripTrailingZeros().toPlainString()
                : number.toString();
        boolean counts = syntaxes.stream().anyMatch(DateSyntax.Epoch.class::isInstance);
        for (DateSyntax syntax : syntaxes) {
            long millis =
                    counts && syntax instanceof DateSyntax.Iso ? IsoDates.INVALID : syntax.parse(text, roundUp, zone);
            if (millis != IsoDates.INVALID) {
                return millis;
            }
        }
        boolean malformed = counts
                || syntaxes.stream()
                        .map(syntax -> syntax.print(Instant.EPOCH, ZoneOffset.UTC))
                        .anyMatch(sample -> sample.length() == text.length() && sample.matches("\\d+"));
        long millis = malformed ? IsoDates.INVALID : new DateSyntax.Epoch(0).parse(text, roundUp, zone);
        if (millis == IsoDates.INVALID) {
            throw unreadable(text);
        }
        return millis;
    }

    /** Reads a date to the nanosecond. */
    public Instant parseExactly(String text, ZoneId zone) {
        for (DateSyntax syntax : syntaxes) {
            long millis = syntax.parse(text, false, zone);
            if (millis != IsoDates.INVALID) {
                return Instant.ofEpochMilli(millis).plusNanos(syntax.nanosOfMilli(text));
            }
        }
        throw unreadable(text);
    }

    private CleaveException unreadable(String text) {
        return Options.illegal("failed to parse date field [%s] with format [%s]".formatted(text, name));
    }

    private long tryParse(String text, boolean roundUp, ZoneId zone) {
        long millis = IsoDates.INVALID;
        for (int i = 0; i < syntaxes.size() && millis == IsoDates.INVALID; i++) {
            millis = syntaxes.get(i).parse(text, roundUp, zone);
        }
        return millis;
    }

    public String print(long millis, ZoneId zone) {
        return print(Instant.ofEpochMilli(millis), zone);
    }

    public String print(Instant time, ZoneId zone) {
        return syntaxes.getFirst().print(time, zone);
    }
}
