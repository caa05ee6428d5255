package io.cleave.engine.search.query;

import io.cleave.engine.search.segment.BorrowingTerm;
import io.cleave.engine.search.segment.TermFacts;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.CollectionStatistics;
import org.apache.lucene.search.DisjunctionMaxQuery;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.QueryVisitor;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.search.TermStatistics;
import org.jspecify.annotations.Nullable;

/**
 * One term in several fields, scored as if it were about as common in each as in the one where it is most common, so
 * that a field does not win because the term is rare there. Lucene's own blend can claim more documents than a field
 * has, which makes scores negative.
 */
final class BlendedTerm extends Query {
    private final Map<Term, Float> boosts;
    private final float tieBreaker;

    BlendedTerm(Map<Term, Float> boosts, float tieBreaker) {
        this.boosts = boosts;
        this.tieBreaker = tieBreaker;
    }

    private record Found(Term term, float boost, TermStatistics statistics, CollectionStatistics field) {}

    @Override
    public Query rewrite(IndexSearcher searcher) throws IOException {
        TermFacts facts = TermFacts.of(searcher);
        List<Found> found = new ArrayList<>();
        long frequency = 0;
        long smallestField = Long.MAX_VALUE;
        for (Map.Entry<Term, Float> each : boosts.entrySet()) {
            TermStatistics term = facts.of(each.getKey());
            CollectionStatistics field = facts.ofField(each.getKey().field());
            if (term != null && field != null) {
                found.add(new Found(each.getKey(), each.getValue(), term, field));
                frequency = Math.max(frequency, term.docFreq());
                smallestField = Math.min(smallestField, field.sumTotalTermFreq());
            }
        }
        found.sort(Comparator.comparingLong(each -> -each.statistics.docFreq()));
        frequency = Math.min(frequency, smallestField);
        List<Query> queries = new ArrayList<>();
        for (int i = 0; i < found.size(); i++) {
            Found each = found.get(i);
            // One more for each step down in frequency, so that the field where the term is usual wins a tie.
            frequency += i > 0 && found.get(i - 1).statistics.docFreq() > each.statistics.docFreq() ? 1 : 0;
            long claimed = Math.min(frequency, each.field.docCount());
            TermStatistics borrowed =
                    new TermStatistics(each.term.bytes(), claimed, Math.max(claimed, each.statistics.totalTermFreq()));
            queries.add(QueryContext.boosted(new BorrowingTerm(each.term, borrowed), each.boost));
        }
        return new DisjunctionMaxQuery(queries, tieBreaker);
    }

    @Override
    public void visit(QueryVisitor visitor) {
        boosts.keySet().forEach(term -> new TermQuery(term).visit(visitor));
    }

    @Override
    public String toString(String field) {
        return "blended" + boosts;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof BlendedTerm query && boosts.equals(query.boosts) && tieBreaker == query.tieBreaker;
    }

    @Override
    public int hashCode() {
        return boosts.hashCode();
    }
}
