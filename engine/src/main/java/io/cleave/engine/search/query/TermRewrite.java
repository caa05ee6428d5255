package io.cleave.engine.search.query;

import io.cleave.engine.search.segment.BorrowingTerm;
import io.cleave.engine.search.segment.Expansions;
import io.cleave.engine.search.segment.TermFacts;
import io.cleave.engine.support.json.Options;
import java.io.IOException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.lucene.search.ConstantScoreQuery;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.MatchNoDocsQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.search.TermStatistics;

/**
 * The {@code rewrite} of a query that stands for many terms: how they are scored, and how many of them count.
 *
 * @param top how many terms count, or 0 if all do
 */
record TermRewrite(Scoring scoring, int top) {
    private static final Pattern TOP_TERMS = Pattern.compile("top_terms_(|boost_|blended_freqs_|blended_)(\\d{1,9})");

    /** As if each were as common as the commonest, by its own statistics, by its nearness alone, or all alike. */
    enum Scoring {
        BLENDED,
        OWN,
        NEARNESS,
        CONSTANT
    }

    static TermRewrite parse(String name) {
        Matcher top = TOP_TERMS.matcher(name);
        return new TermRewrite(
                switch (top.matches() ? "top_terms_" + top.group(1) : name) {
                    case "top_terms_blended_freqs_", "top_terms_blended_" -> Scoring.BLENDED;
                    case "top_terms_", "scoring_boolean" -> Scoring.OWN;
                    case "top_terms_boost_" -> Scoring.NEARNESS;
                    case "constant_score", "constant_score_blended", "constant_score_boolean" -> Scoring.CONSTANT;
                    default -> throw Options.illegal("Failed to parse rewrite_method [%s]".formatted(name));
                },
                top.matches() ? Math.clamp(Integer.parseInt(top.group(2)), 1, QueryContext.MAX_CLAUSES) : 0);
    }

    /** The query for the terms that a pattern has in the whole collection. */
    static Query expand(Expansions.Pattern pattern, Scoring scoring, IndexSearcher searcher) throws IOException {
        TermFacts facts = TermFacts.of(searcher);
        Expansions found = facts.expand(pattern);
        if (found.best().size() > QueryContext.MAX_CLAUSES) {
            throw QueryContext.tooManyClauses();
        }
        List<TermStatistics> known = facts.ofEach(found.terms());
        if (known.isEmpty()) {
            return MatchNoDocsQuery.INSTANCE;
        }
        TermStatistics blended = TermFacts.asOne(known);
        return QueryContext.anyOf(found.best().stream()
                .map(each -> QueryContext.boosted(
                        switch (scoring) {
                            case BLENDED -> new BorrowingTerm(each.term(), blended);
                            case OWN -> new TermQuery(each.term());
                            case NEARNESS, CONSTANT -> new ConstantScoreQuery(new TermQuery(each.term()));
                        },
                        each.boost()))
                .toList());
    }
}
