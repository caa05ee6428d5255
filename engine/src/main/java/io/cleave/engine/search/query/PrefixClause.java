package io.cleave.engine.search.query;

import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.schema.mapping.TermField;
import io.cleave.engine.support.json.Options;
import org.apache.lucene.search.Query;
import org.apache.lucene.util.BytesRef;

/** The {@code prefix} query. */
record PrefixClause(String field, String value, boolean ignoreCase) implements FieldClause {
    static FieldClause read(String field, Options options) {
        return new PrefixClause(field, options.requiredString("value"), options.flag("case_insensitive", false));
    }

    @Override
    public Query build(MappedField mapped, QueryContext context) {
        TermField terms = TermPatterns.termField(mapped, "prefix");
        BytesRef prefix = terms.term(TermPatterns.bounded(value, context));
        return ignoreCase
                ? TermPatterns.wildcard(
                        terms, prefix.utf8ToString().replaceAll("[*?\\\\]", "\\\\$0") + "*", true, context)
                : TermPatterns.prefix(terms, prefix);
    }
}
