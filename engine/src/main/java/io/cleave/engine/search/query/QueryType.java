package io.cleave.engine.search.query;

import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.support.json.Options;
import org.apache.lucene.search.MatchNoDocsQuery;
import org.apache.lucene.search.Query;

/** Builds one type of query. What it leaves unread, but for {@code boost} and {@code _name}, is refused. */
@FunctionalInterface
interface QueryType {
    Query build(Options options, QueryContext context);

    /** The same, for a type that is written {@code {"field": {options}}} or {@code {"field": value}}. */
    @FunctionalInterface
    interface OnField {
        Query build(MappedField field, Options options, QueryContext context);
    }

    /** The {@code valueKey} is the option that a bare value stands for. */
    static QueryType onField(String valueKey, OnField type) {
        return (outer, context) -> {
            String name = outer.soleKey("field");
            Options options = outer.expanded(name, valueKey);
            MappedField field = context.searchable(name);
            if (field == null) {
                return context.finish(MatchNoDocsQuery.INSTANCE, options.split("boost", "_name"));
            }
            return context.finish(type.build(field, options, context), options);
        };
    }
}
