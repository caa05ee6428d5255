package io.cleave.engine.search.query;

import static java.util.Objects.requireNonNullElse;

import io.cleave.engine.schema.mapping.MappedField;
import org.apache.lucene.search.Query;

/** The queries {@code match}, {@code match_phrase}, {@code match_phrase_prefix} and {@code match_bool_prefix}. */
record MatchClause(String field, Object value, Match match, Clause ifNoTerms) implements FieldClause {
    static QueryType of(Match.Kind kind) {
        return QueryType.onField(
                "query",
                (field, options) -> new MatchClause(
                        field, options.requiredScalar("query"), Match.parse(kind, options), Match.ifNoTerms(options)));
    }

    @Override
    public Query build(MappedField mapped, QueryContext context) {
        return requireNonNullElse(match.on(mapped, value, context), ifNoTerms.build(context));
    }
}
