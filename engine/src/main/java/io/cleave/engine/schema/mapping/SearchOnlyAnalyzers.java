package io.cleave.engine.schema.mapping;

import io.cleave.engine.schema.analysis.Analysis;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an analyser with an {@code updateable} filter from indexing. It checks changes and not stored mappings, since a
 * collection that already indexes with one must stay open.
 */
public final class SearchOnlyAnalyzers {
    private SearchOnlyAnalyzers() {}

    /** What would index with such an analyser under these settings and this mapping. */
    public static Set<String> uses(Map<String, Object> settings, Map<String, Object> json) {
        Set<String> uses = new TreeSet<>();
        if (settings.keySet().stream().noneMatch(key -> key.endsWith(".updateable"))) {
            return uses;
        }
        Mapping mapping = Mapping.of(settings, json);
        for (MappedField field : mapping.fields()) {
            if (field.hasTerms()
                    && field.terms().isTokenized()
                    && Analysis.isForSearchOnly(field.terms().indexAnalyzer())) {
                uses.add("the field [%s]".formatted(field.name()));
            }
        }
        Set<String> ofNewFields = new TreeSet<>(Set.of("default"));
        addAnalyzersNamedIn(json.get("dynamic_templates"), ofNewFields);
        for (String name : ofNewFields) {
            if (mapping.analysis().definesAnalyzer(name)
                    && Analysis.isForSearchOnly(mapping.analysis().analyzer(name))) {
                uses.add("new fields, with the analyzer [%s],".formatted(name));
            }
        }
        return uses;
    }

    /** Refuses the uses that a change adds. */
    public static void refuseNew(Set<String> uses, Supplier<Set<String>> earlier) {
        for (String use : uses) {
            if (!earlier.get().contains(use)) {
                throw new CleaveException(
                        ErrorCode.MAPPER_PARSING,
                        "%s would be indexed through a filter that is [updateable], and so is not allowed to run in index time mode: use it in a [search_analyzer], or remove [updateable]"
                                .formatted(use));
            }
        }
    }

    private static void addAnalyzersNamedIn(@Nullable Object json, Set<String> names) {
        if (json instanceof List<?> list) {
            list.forEach(element -> addAnalyzersNamedIn(element, names));
        } else if (json instanceof Map<?, ?> object) {
            if (object.get("analyzer") instanceof String name) {
                names.add(name);
            }
            object.values().forEach(value -> addAnalyzersNamedIn(value, names));
        }
    }
}
