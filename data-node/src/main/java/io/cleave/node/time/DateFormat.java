package io.cleave.node.time;

import io.cleave.node.dsl.Options;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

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
        return new DateFormat(
                format,
                Arrays.stream(format.split("\\|\\|", -1))
                        .map(DateFormat::syntax)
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

    private static DateSyntax syntax(String name) {
        return switch (name) {
            case "strict_date_optional_time", "strict_date_optional_time_nanos", "iso8601" -> new DateSyntax.Iso(true);
            case "date_optional_time" -> new DateSyntax.Iso(false);
            case "epoch_millis" -> new DateSyntax.Epoch(0);
            case "epoch_second" -> new DateSyntax.Epoch(3);
            default -> patterned(name);
        };
    }

    private static DateSyntax patterned(String name) {
        String named = NAMED.get(name.replaceFirst("^strict_", ""));
        try {
            if (named == null) {
                // With the year of the era, strict parsing would also want the era.
                DateTimeFormatter custom = finish(new DateTimeFormatterBuilder()
                        .appendPattern(
                                name.contains("G") ? name : name.replaceAll("y(?=[^']*+(?:'[^']*+'[^']*+)*+$)", "u")));
                return new DateSyntax.Patterned(custom, custom);
            }
            boolean padded = name.startsWith("strict_") || name.startsWith("basic_");
            return new DateSyntax.Patterned(
                    namedParser(padded ? named : named.replaceAll("([MdHms])\\1", "$1")),
                    finish(new DateTimeFormatterBuilder().appendPattern(named)));
        } catch (IllegalArgumentException failure) {
            throw Options.illegal("Invalid format: [%s]: %s".formatted(name, failure.getMessage()));
        }
    }

    /** A named format reads a fraction of any length, and an offset with or without its colon. */
    private static DateTimeFormatter namedParser(String pattern) {
        DateTimeFormatterBuilder builder = new DateTimeFormatterBuilder()
                .appendPattern(pattern.replace(".SSS", "").replace("XXX", ""));
        if (pattern.contains(".SSS")) {
            builder.appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true);
        }
        return finish(pattern.endsWith("XXX") ? builder.parseLenient().appendOffset("+HH", "Z") : builder);
    }

    private static DateTimeFormatter finish(DateTimeFormatterBuilder builder) {
        // British English has ISO weeks, but spells September "Sept"; so take its weeks alone.
        return builder.toFormatter(Locale.forLanguageTag("en-u-fw-mon-rg-gbzzzz"))
                .withResolverStyle(ResolverStyle.STRICT);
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
            throw Options.illegal("failed to parse date field [%s] with format [%s]".formatted(text, name));
        }
        return millis;
    }

    private long tryParse(String text, boolean roundUp, ZoneId zone) {
        long millis = IsoDates.INVALID;
        for (int i = 0; i < syntaxes.size() && millis == IsoDates.INVALID; i++) {
            millis = syntaxes.get(i).parse(text, roundUp, zone);
        }
        return millis;
    }

    public String print(long millis, ZoneId zone) {
        return syntaxes.getFirst().print(millis, zone);
    }
}
