package io.cleave.engine.search.query;

import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.time.DateMath;
import org.apache.lucene.queryparser.classic.QueryParserBase;
import org.apache.lucene.search.Query;

/** The {@code query_string} query, and so {@code ?q=}. */
record QueryStringClause(TypedText.Given given, int workLimit, boolean allowsLeadingWildcard) implements Clause {
    static Clause read(Options options) {
        options.oneOf("enable_position_increments", "true");
        boolean escapes = options.flag("escape", false);
        options.oneOf("rewrite", "constant_score_blended", "constant_score", "constant_score_boolean");
        return new QueryStringClause(
                TypedText.Given.read(
                        options,
                        escapes ? QueryParserBase::escape : text -> text,
                        MultiMatch.parse(options),
                        DateMath.zone(options)),
                TermPatterns.workLimit(options),
                options.flag("allow_leading_wildcard", true));
    }

    @Override
    public Query build(QueryContext context) {
        return QueryString.build(this, context);
    }
}
