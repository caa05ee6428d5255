package io.cleave.engine.search.query;

import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.schema.mapping.TermField;
import io.cleave.engine.support.json.Options;
import org.apache.lucene.search.Query;

/** The {@code wildcard} query. */
record WildcardClause(String field, String pattern, boolean ignoreCase) implements FieldClause {
    static FieldClause read(String field, Options options) {
        return new WildcardClause(
                field,
                options.requiredString(options.has("wildcard") ? "wildcard" : "value"),
                options.flag("case_insensitive", false));
    }

    @Override
    public Query build(MappedField mapped, QueryContext context) {
        TermField terms = TermPatterns.termField(mapped, "wildcard");
        return TermPatterns.wildcard(
                terms, terms.term(TermPatterns.bounded(pattern, context)).utf8ToString(), ignoreCase, context);
    }
}
