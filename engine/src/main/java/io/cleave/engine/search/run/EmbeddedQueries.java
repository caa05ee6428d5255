package io.cleave.engine.search.run;

import io.cleave.engine.search.query.Clause;
import io.cleave.model.error.CleaveException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the queries among the options that only shards read: those of aggregations, highlights and sorts. */
final class EmbeddedQueries {
    private static final Set<String> KEYS = Set.of("filter", "background_filter", "highlight_query");

    private EmbeddedQueries() {}

    static void addTo(List<Clause> queries, @Nullable Object json) {
        if (json instanceof List<?> list) {
            list.forEach(element -> addTo(queries, element));
        } else if (json instanceof Map<?, ?> object) {
            object.forEach((key, value) -> {
                if (KEYS.contains(key)) {
                    addIfQuery(queries, value);
                } else if (key.equals("filters") && value instanceof Map<?, ?> named) {
                    named.values().forEach(query -> addIfQuery(queries, query));
                } else if (key.equals("filters") && value instanceof List<?> listed) {
                    listed.forEach(query -> addIfQuery(queries, query));
                }
                addTo(queries, value);
            });
        }
    }

    private static void addIfQuery(List<Clause> queries, @Nullable Object json) {
        try {
            if (json instanceof Map<?, ?> typed && typed.size() == 1 && !typed.containsKey("filters")) {
                queries.add(Clause.parse(json));
            }
        } catch (CleaveException _) {
            // The key may be the name of an aggregation. A faulty query is refused where it is built.
        }
    }
}
