package io.cleave.engine.schema.source;

import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.memory.GrowingBytes;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.model.text.Glob;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.json.JsonMapper;

/**
 * The part of a source that a request asks for. A pattern names a property by its whole path, may hold {@code *}, and
 * takes in everything below what it names.
 *
 * @param enabled false to return no source at all
 * @param first the mapping's own filter, which applies before this one
 * @param withoutVectors whether every field of vectors is left out too, once the mapping is known
 */
public record SourceFilter(
        boolean enabled,
        List<String> includes,
        List<String> excludes,
        @Nullable SourceFilter first,
        boolean withoutVectors) {
    public SourceFilter(boolean enabled, List<String> includes, List<String> excludes) {
        this(enabled, includes, excludes, null, false);
    }

    public static final SourceFilter ALL = new SourceFilter(true, List.of(), List.of());
    public static final SourceFilter NONE = new SourceFilter(false, List.of(), List.of());

    /** Reads the {@code _source} of a body: a boolean, patterns, or an object of includes and excludes. */
    public static SourceFilter parse(Object json) {
        if (json instanceof Boolean enabled) {
            return enabled ? ALL : NONE;
        }
        Options options = Options.of("_source", json instanceof Map ? json : Map.of("includes", json));
        SourceFilter filter = new SourceFilter(
                true,
                options.strings(options.has("include") ? "include" : "includes"),
                options.strings(options.has("exclude") ? "exclude" : "excludes"),
                null,
                options.flag("exclude_vectors", false));
        options.done();
        return filter;
    }

    /** Reads {@code _source}, {@code _source_includes} and {@code _source_excludes} of a URL; null if it has none. */
    public static @Nullable SourceFilter fromParameters(Function<String, @Nullable String> parameters) {
        String source = parameters.apply("_source");
        String includes = parameters.apply("_source_includes");
        String excludes = parameters.apply("_source_excludes");
        String withoutVectors = parameters.apply("_source_exclude_vectors");
        if (source == null && includes == null && excludes == null && withoutVectors == null) {
            return null;
        }
        if ("false".equals(source)) {
            return NONE;
        }
        return new SourceFilter(
                true,
                split(includes != null || "true".equals(source) ? includes : source),
                split(excludes),
                null,
                withoutVectors != null && !withoutVectors.equals("false"));
    }

    private static List<String> split(@Nullable String patterns) {
        return patterns == null || patterns.isEmpty() ? List.of() : List.of(patterns.split(","));
    }

    /** What {@link #parse} reads. */
    public Object toJson() {
        return enabled ? Map.of("includes", includes, "excludes", excludes, "exclude_vectors", withoutVectors) : false;
    }

    /** The filtered source. Numbers keep their digits, and without patterns the bytes are the very same. */
    public BytesRef apply(BytesRef whole) {
        BytesRef source = first == null ? whole : first.apply(whole);
        if (includes.isEmpty() && excludes.isEmpty()) {
            return source;
        }
        // The parser decodes each string that is kept.
        MemoryAccount.current().charge(2L * source.length);
        GrowingBytes bytes = new GrowingBytes(MemoryAccount.current(), 0);
        try (JsonParser in = SourceValues.open(source);
                JsonGenerator out = JsonMapper.shared().createGenerator(bytes)) {
            out.writeStartObject();
            new Copy(in, out).properties("", includes.isEmpty());
            out.writeEndObject();
        }
        return bytes.written();
    }

    /** A dotted name stands for objects within objects, so each of its parts is tried. */
    private static boolean matches(List<String> patterns, String path, int nameStart) {
        for (int dot = path.indexOf('.', nameStart); dot >= 0; dot = path.indexOf('.', dot + 1)) {
            if (Glob.matchesAny(patterns, path.substring(0, dot))) {
                return true;
            }
        }
        return Glob.matchesAny(patterns, path);
    }

    private final class Copy {
        private final JsonParser in;
        private final JsonGenerator out;
        /** Starts of objects and arrays that are written only once something in them is kept. */
        private final Deque<Runnable> unwritten = new ArrayDeque<>();

        Copy(JsonParser in, JsonGenerator out) {
            this.in = in;
            this.out = out;
        }

        void properties(String prefix, boolean included) {
            for (String name; (name = in.nextName()) != null; ) {
                in.nextToken();
                String path = prefix + name;
                if (matches(excludes, path, prefix.length())) {
                    in.skipChildren();
                } else {
                    value(name, path, included || matches(includes, path, prefix.length()));
                }
            }
        }

        private void value(@Nullable String name, String path, boolean included) {
            JsonToken token = in.currentToken();
            String text = token.isNumeric() ? in.getString() : null;
            unwritten.addLast(() -> {
                if (name != null) {
                    out.writeName(name);
                }
                switch (token) {
                    case START_OBJECT -> out.writeStartObject();
                    case START_ARRAY -> out.writeStartArray();
                    case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> out.writeNumber(text);
                    default -> out.copyCurrentEvent(in);
                }
            });
            while (included && !unwritten.isEmpty()) {
                unwritten.removeFirst().run();
            }
            if (token == JsonToken.START_OBJECT) {
                properties(path + ".", included);
            }
            while (token == JsonToken.START_ARRAY && in.nextToken() != JsonToken.END_ARRAY) {
                value(null, path, included);
            }
            if (unwritten.pollLast() == null && token.isStructStart()) {
                out.copyCurrentEvent(in);
            }
        }
    }

    /** Nothing, if the mapping disables the source; and then a request for some part of it is refused. */
    public SourceFilter under(Mapping mapping, String collection) {
        if (enabled && !equals(ALL)) {
            mapping.requireSource("_source", collection);
        }
        return within(mapping);
    }

    /** Only so much as the mapping lets anyone see. */
    public SourceFilter within(Mapping mapping) {
        List<String> hidden = withoutVectors
                ? Stream.concat(
                                mapping.sourceExcludes().stream(),
                                mapping.fields().stream()
                                        .filter(MappedField::holdsVectors)
                                        .map(MappedField::name))
                        .toList()
                : mapping.sourceExcludes();
        if (!mapping.showsSource() || (mapping.sourceIncludes().isEmpty() && hidden.isEmpty())) {
            return mapping.showsSource() ? this : NONE;
        }
        return new SourceFilter(
                enabled, includes, excludes, new SourceFilter(true, mapping.sourceIncludes(), hidden), false);
    }

    /** Whether the value at a path is kept. */
    public boolean mayShow(String path) {
        return enabled
                && (first == null || first.mayShow(path))
                && !matches(excludes, path, 0)
                && (includes.isEmpty() || matches(includes, path, 0));
    }
}
