package io.cleave.node.coordination.ingest;

import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.time.DateFormat;
import io.cleave.engine.support.time.DateMath;
import io.cleave.engine.support.time.DatePattern;
import io.cleave.model.error.CleaveException;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Processors that read a date in any of several formats. */
final class DateProcessors {
    private static final String ISO_OUTPUT = "yyyy-MM-dd'T'HH:mm:ss.SSSXXX";

    private DateProcessors() {}

    /** Throws a {@link CleaveException} or a {@link DateTimeException} for a text that it cannot read. */
    @FunctionalInterface
    private interface Reader {
        Instant read(String text, ZoneId zone, Instant now);
    }

    /** The options that the processors share. */
    private record Dates(FieldPath field, List<String> formats, List<Reader> readers, Snippet zone) {
        static Dates of(Options options, List<String> formats) {
            Locale locale = DatePattern.locale(options.string("locale", "en"));
            Snippet zone = Snippet.of(options.string("timezone", "UTC"));
            if (zone.fields().isEmpty()) {
                var _ = zoneNamed(zone.literals().getFirst());
            }
            return new Dates(
                    FieldPath.of(options.requiredString("field")),
                    formats,
                    formats.stream().map(format -> reader(format, locale)).toList(),
                    zone);
        }

        ZonedDateTime read(Event event) {
            Object value = event.get(field);
            String text = value instanceof Double seconds
                    ? BigDecimal.valueOf(seconds).toPlainString()
                    : String.valueOf(value);
            ZoneId at = zoneNamed(zone.render(event));
            for (Reader reader : readers) {
                try {
                    return reader.read(text, at, event.arrived()).atZone(at);
                } catch (CleaveException | DateTimeException _) {
                    // The next format may read it.
                }
            }
            throw Options.illegal("unable to parse date [%.100s] with any of %s".formatted(text, formats));
        }
    }

    static Processor date(Options options) {
        List<String> formats = options.strings("formats");
        if (formats.isEmpty()) {
            throw options.refusal("requires [formats]");
        }
        Dates dates = Dates.of(options, formats);
        FieldPath target = FieldPath.of(options.string("target_field", "@timestamp"));
        DateFormat output = DateFormat.of(options.string("output_format", ISO_OUTPUT));
        return event -> {
            ZonedDateTime time = dates.read(event);
            event.set(target, output.print(time.toInstant(), time.getZone()));
        };
    }

    /** Sends each document to the collection of its day, or of another unit. */
    static Processor indexName(Options options) {
        Dates dates =
                Dates.of(options, options.has("date_formats") ? options.strings("date_formats") : List.of("ISO8601"));
        Snippet prefix = Snippet.of(options.string("index_name_prefix", ""));
        String unit = options.requiredString("date_rounding");
        if (!unit.matches("[yMwdhms]")) {
            throw options.refusal("needs one of y, M, w, d, h, m and s for [date_rounding]");
        }
        DateFormat format = DateFormat.of(options.string("index_name_format", "yyyy-MM-dd"));
        FieldPath index = FieldPath.of("_index");
        return event -> {
            ZonedDateTime time = dates.read(event);
            long start =
                    new DateMath(format, time.getZone(), time.toInstant().toEpochMilli()).parse("now/" + unit, false);
            event.set(index, prefix.render(event) + format.print(start, time.getZone()));
        };
    }

    private static Reader reader(String format, Locale locale) {
        String named = switch (format) {
            case "ISO8601" -> "iso8601";
            case "UNIX" -> "epoch_second";
            case "UNIX_MS" -> "epoch_millis";
            default -> format;
        };
        if (DateFormat.isNamed(named)) {
            DateFormat known = DateFormat.of(named);
            return (text, zone, _) -> known.parseExactly(text, zone);
        }
        return DatePattern.of(format, locale, true)::parseRecent;
    }

    private static ZoneId zoneNamed(String name) {
        return DateMath.zone(Options.of("date", Map.of("time_zone", name)));
    }
}
