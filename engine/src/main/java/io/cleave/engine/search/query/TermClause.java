package io.cleave.engine.search.query;

import io.cleave.engine.schema.mapping.Ability;
import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.schema.mapping.TermField;
import io.cleave.engine.support.json.Options;
import org.apache.lucene.search.Query;
import org.apache.lucene.util.automaton.Automata;

/** The {@code term} query. */
record TermClause(String field, Object value, boolean ignoreCase) implements FieldClause {
    static Clause read(String field, Options options) {
        return new TermClause(field, options.requiredScalar("value"), options.flag("case_insensitive", false));
    }

    @Override
    public Query build(MappedField mapped, QueryContext context) {
        if (ignoreCase) {
            TermField terms = TermPatterns.termField(mapped, "case-insensitive term");
            return terms.matching(TermPatterns.compiled(
                    terms, Automata.makeCaseInsensitiveString(value.toString()), value.toString()));
        }
        return mapped.require(Ability.TERM).termQuery(value, context.now());
    }
}
