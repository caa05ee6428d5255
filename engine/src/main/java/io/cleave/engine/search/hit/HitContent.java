package io.cleave.engine.search.hit;

import io.cleave.engine.schema.mapping.DocumentScript;
import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.schema.source.SourceFilter;
import io.cleave.engine.script.Script;
import io.cleave.engine.support.json.Options;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a search, or a {@code top_hits}, wants to see of each hit.
 *
 * @param identified false to leave out even the id
 */
public record HitContent(
        SourceFilter source,
        boolean identified,
        List<String> storedFields,
        List<Field> fields,
        List<Field> docValueFields,
        Map<String, ScriptField> scriptFields,
        boolean version,
        boolean seqNo,
        boolean explain,
        boolean namedScores,
        @Nullable Object highlight) {

    /** An entry of {@code fields} or {@code docvalue_fields}. */
    public record Field(String pattern, @Nullable String format, boolean unmapped) {
        Field(String pattern) {
            this(pattern, null, false);
        }

        static Field parse(Object json) {
            Options options = Options.of("fields", json instanceof Map ? json : Map.of("field", json));
            String format = options.string("format");
            Field field = new Field(
                    options.requiredString("field"),
                    "use_field_mapping".equals(format) ? null : format,
                    options.flag("include_unmapped", false));

            options.done();
            return field;
        }
    }

    /** An entry of {@code script_fields}. */
    public record ScriptField(Script script, boolean ignoresFailure) {
        static ScriptField parse(Options options) {
            ScriptField field = new ScriptField(
                    Script.parse(options.required("script")).checkedFor(DocumentScript.class),
                    options.flag("ignore_failure", false));
            options.done();
            return field;
        }
    }

    /** What a hit shows of its source, in a collection that may have disabled it. */
    SourceFilter sourceUnder(Mapping mapping, String collection) {
        if (!fields.isEmpty()) {
            mapping.requireSource("fields", collection);
        }
        return source.under(mapping, collection);
    }

    public static HitContent parse(Options options) {
        boolean picksStored = options.has("stored_fields");
        List<String> stored = options.strings("stored_fields");
        Map<String, ScriptField> scripted = new LinkedHashMap<>();
        options.object("script_fields")
                .entries()
                .forEach((name, json) -> scripted.put(name, ScriptField.parse(Options.of(name, json))));
        Object given = options.take("_source");
        SourceFilter source = given != null
                ? SourceFilter.parse(given)
                : (picksStored || !scripted.isEmpty()) && !stored.contains("_source")
                        ? SourceFilter.NONE
                        : SourceFilter.ALL;
        boolean identified = !stored.contains("_none_");
        if (!identified && (source.enabled() || stored.size() > 1)) {
            throw Options.illegal("[stored_fields] cannot be disabled if [_source] or another field is requested");
        }
        return new HitContent(
                source,
                identified,
                stored,
                options.list("fields", Field::parse),
                options.list("docvalue_fields", Field::parse),
                scripted,
                options.flag("version", false),
                options.flag("seq_no_primary_term", false),
                options.flag("explain", false),
                options.flag("include_named_queries_score", false),
                options.take("highlight"));
    }

    /** Whether anything but {@code _source} needs a field's values in the source. */
    boolean readsFromSource(String field, Mapping mapping) {
        return Stream.concat(storedFields.stream(), fields.stream().map(Field::pattern))
                .flatMap(pattern -> mapping.fieldsMatching(pattern).stream())
                .anyMatch(wanted -> wanted.name().equals(field));
    }
}
