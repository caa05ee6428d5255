package io.cleave.engine.search.query;

import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.schema.mapping.TermField;
import io.cleave.engine.support.json.Options;
import org.apache.lucene.search.Query;

/** The {@code fuzzy} query. */
record FuzzyClause(String field, String value, Fuzziness fuzziness) implements FieldClause {
    static Clause read(String field, Options options) {
        Fuzziness fuzziness = Fuzziness.parse(options, "", "transpositions");
        return new FuzzyClause(field, options.requiredString("value"), fuzziness);
    }

    @Override
    public Query build(MappedField mapped, QueryContext context) {
        TermField terms = TermPatterns.termField(mapped, "fuzzy");
        return fuzziness.of(terms, terms.term(TermPatterns.bounded(value, context)), context);
    }
}
