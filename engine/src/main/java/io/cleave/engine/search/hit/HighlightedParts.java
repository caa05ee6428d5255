package io.cleave.engine.search.hit;

import org.apache.lucene.queries.function.FunctionScoreQuery;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.BoostQuery;
import org.apache.lucene.search.ConstantScoreQuery;
import org.apache.lucene.search.DisjunctionMaxQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.join.ToParentBlockJoinQuery;

/** Takes off what wraps a query's words, since Lucene's highlighter does not look inside every wrapper. */
final class HighlightedParts {
    private HighlightedParts() {}

    /** A query with the same words and phrases. It does not match the same documents. */
    static Query of(Query query) {
        return switch (query) {
            case ToParentBlockJoinQuery nested -> of(nested.getChildQuery());
            case FunctionScoreQuery scored -> of(scored.getWrappedQuery());
            case ConstantScoreQuery constant -> of(constant.getQuery());
            case BoostQuery boosted -> new BoostQuery(of(boosted.getQuery()), boosted.getBoost());
            case DisjunctionMaxQuery best ->
                new DisjunctionMaxQuery(
                        best.getDisjuncts().stream().map(HighlightedParts::of).toList(), 0);
            case BooleanQuery bool ->
                new BooleanQuery.Builder()
                        .add(bool.clauses().stream()
                                .filter(clause -> !clause.isProhibited())
                                .map(clause -> new BooleanClause(of(clause.query()), BooleanClause.Occur.SHOULD))
                                .toList())
                        .build();
            default -> query;
        };
    }
}
