package io.cleave.engine.search.query;

import io.cleave.engine.support.json.Options;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Reads one type of query. What it leaves unread, but for {@code boost} and {@code _name}, is refused. */
@FunctionalInterface
interface QueryType {
    Clause read(Options options, QueryReader reader);

    /** For a type that is written {@code {"field": {options}}}, or {@code {"field": value}} for its {@code valueKey} alone. */
    static QueryType onField(String valueKey, BiFunction<String, Options, Clause> type) {
        return (outer, _) -> {
            String field = outer.soleKey("field");
            Options options = outer.expanded(field, valueKey);
            return Labelled.of(type.apply(field, options), options);
        };
    }

    /** For a type that has no query in it. */
    static QueryType leaf(Function<Options, Clause> type) {
        return (options, _) -> type.apply(options);
    }
}
