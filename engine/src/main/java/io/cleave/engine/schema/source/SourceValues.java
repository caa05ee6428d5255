package io.cleave.engine.schema.source;

import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.schema.mapping.WholeValues;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.model.error.CleaveException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.json.JsonMapper;

/** The values of chosen fields, read from a source. It serves {@code fields}, {@code stored_fields} and highlighting. */
public final class SourceValues {
    /** A field to read, and how to show its values. */
    public record Wanted(String name, MappedField field, ValueFormat format) {}

    private final Map<String, List<Wanted>> byPath = new HashMap<>();

    /** For values that a hit shows. Only a stored field has any from what the mapping excludes. */
    public SourceValues(Mapping mapping, Collection<Wanted> fields) {
        this(mapping, fields, SourceFilter.ALL.within(mapping));
    }

    /** For values that are only analysed, or a source that has been filtered already. */
    public static SourceValues unfiltered(Mapping mapping, Collection<Wanted> fields) {
        return new SourceValues(mapping, fields, SourceFilter.ALL);
    }

    private SourceValues(Mapping mapping, Collection<Wanted> fields, SourceFilter shown) {
        for (Wanted wanted : fields) {
            mapping.sourcePathsOf(wanted.field).stream()
                    .filter(path -> wanted.field.isStored() || shown.mayShow(path))
                    .forEach(path ->
                            byPath.computeIfAbsent(path, _ -> new ArrayList<>()).add(wanted));
        }
    }

    /** The fields with {@code store: true} that match any of the patterns. */
    public static SourceValues stored(Mapping mapping, List<String> patterns) {
        return new SourceValues(
                mapping,
                patterns.stream()
                        .flatMap(pattern -> mapping.fieldsMatching(pattern).stream())
                        .filter(MappedField::isStored)
                        .distinct()
                        .map(MappedField::exactly)
                        .map(field -> new Wanted(field.name(), field, field.format(null, ZoneOffset.UTC, 0)))
                        .toList());
    }

    /** Charges a value of this length that a hit is about to show. */
    public static void chargeValue(int length) {
        MemoryAccount.current().charge(64 + 4L * length);
    }

    static JsonParser open(BytesRef source) {
        JsonParser parser = JsonMapper.shared().createParser(source.bytes, source.offset, source.length);
        parser.nextToken();
        return parser;
    }

    /** The values by field name. A field without any is left out. */
    public Map<String, List<Object>> read(BytesRef source) {
        Map<String, List<Object>> values = new LinkedHashMap<>();
        if (!byPath.isEmpty()) {
            try (JsonParser parser = open(source)) {
                read(parser, "", values);
            }
        }
        return values;
    }

    private void read(JsonParser parser, String path, Map<String, List<Object>> values) {
        List<Wanted> here = byPath.getOrDefault(path, List.of());
        if (takeWholeValues(here)) {
            readWhole(parser, path, here, json -> json, values);
            return;
        }
        switch (parser.currentToken()) {
            case START_OBJECT -> {
                for (String name; (name = parser.nextName()) != null; ) {
                    parser.nextToken();
                    readProperty(parser, path.isEmpty() ? name : path + "." + name, name, values);
                }
            }
            case START_ARRAY -> {
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    read(parser, path, values);
                }
            }
            default -> {
                for (Wanted wanted : here) {
                    chargeValue(parser.getStringLength());
                    show(
                            wanted,
                            parser.hasToken(JsonToken.VALUE_NULL) ? wanted.field.nullValue() : parser.getString(),
                            values);
                }
            }
        }
    }

    /** A name with dots may lead into a field that takes whole values, as a key of it. */
    private void readProperty(JsonParser parser, String path, String name, Map<String, List<Object>> values) {
        for (int dot = path.indexOf('.', path.length() - name.length());
                dot > 0 && !byPath.containsKey(path);
                dot = path.indexOf('.', dot + 1)) {
            String holder = path.substring(0, dot);
            List<Wanted> fields = byPath.getOrDefault(holder, List.of());
            if (takeWholeValues(fields)) {
                String key = path.substring(dot + 1);
                readWhole(parser, holder, fields, json -> Collections.singletonMap(key, json), values);
                return;
            }
        }
        read(parser, path, values);
    }

    private static boolean takeWholeValues(List<Wanted> fields) {
        return !fields.isEmpty() && fields.stream().anyMatch(wanted -> wanted.field.takesWholeValues());
    }

    private static void readWhole(
            JsonParser parser,
            String path,
            List<Wanted> fields,
            UnaryOperator<@Nullable Object> wrapper,
            Map<String, List<Object>> values) {
        // Keys show their terms, and the field that holds them shows its source.
        boolean asText = fields.stream()
                .allMatch(wanted -> wanted.field.takesNumbersAsText()
                        && !wanted.field.name().equals(path));
        Object json = wrapper.apply(WholeValues.read(parser, asText, () -> chargeValue(parser.getStringLength())));
        for (Wanted wanted : fields) {
            if (json != null && wanted.field.takesWholeValues()) {
                show(wanted, json, values);
            } else {
                (json instanceof List<?> list ? list.stream() : Stream.ofNullable(json))
                        .filter(value -> !(value instanceof Map || value instanceof List))
                        .forEach(value -> show(wanted, value, values));
            }
        }
    }

    private static void show(Wanted wanted, @Nullable Object json, Map<String, List<Object>> values) {
        try {
            List<Object> shown = json == null
                    ? List.of()
                    : wanted.field.takesWholeValues()
                            ? wanted.field.showWhole(json, wanted.format)
                            : Options.asList(wanted.field.fromSource(json.toString(), wanted.format));
            if (!shown.isEmpty()) {
                values.computeIfAbsent(wanted.name, _ -> new ArrayList<>()).addAll(shown);
            }
        } catch (CleaveException failure) {
            // Otherwise the value was not indexed either: it is malformed, or older than the field.
            if (MemoryAccount.isRefusal(failure)) {
                throw failure;
            }
        }
    }
}
