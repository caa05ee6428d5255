package io.cleave.engine.search.query;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.Term;
import org.apache.lucene.index.TermState;
import org.apache.lucene.index.TermStates;
import org.apache.lucene.search.DisjunctionMaxQuery;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.QueryVisitor;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.util.IOSupplier;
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

    private record Found(Term term, float boost, TermStates states) {}

    @Override
    public Query rewrite(IndexSearcher searcher) throws IOException {
        List<Found> found = new ArrayList<>();
        long frequency = 0;
        long smallestField = Long.MAX_VALUE;
        for (Map.Entry<Term, Float> each : boosts.entrySet()) {
            TermStates states = TermStates.build(searcher, each.getKey(), true);
            if (states.docFreq() > 0) {
                found.add(new Found(each.getKey(), each.getValue(), states));
                frequency = Math.max(frequency, states.docFreq());
                smallestField = Math.min(
                        smallestField,
                        searcher.getIndexReader()
                                .getSumTotalTermFreq(each.getKey().field()));
            }
        }
        found.sort(Comparator.comparingInt(each -> -each.states.docFreq()));
        frequency = Math.min(frequency, smallestField);
        List<Query> queries = new ArrayList<>();
        for (int i = 0; i < found.size(); i++) {
            Found each = found.get(i);
            // One more for each step down in frequency, so that the field where the term is usual wins a tie.
            frequency += i > 0 && found.get(i - 1).states.docFreq() > each.states.docFreq() ? 1 : 0;
            int claimed = (int) Math.min(frequency, searcher.getIndexReader().getDocCount(each.term.field()));
            queries.add(QueryContext.boosted(
                    new TermQuery(each.term, withFrequency(each.states, claimed, searcher)), each.boost));
        }
        return new DisjunctionMaxQuery(queries, tieBreaker);
    }

    private static TermStates withFrequency(TermStates real, int frequency, IndexSearcher searcher) throws IOException {
        TermStates claimed = new TermStates(searcher.getTopReaderContext());
        for (LeafReaderContext leaf : searcher.getLeafContexts()) {
            IOSupplier<TermState> state = real.get(leaf);
            if (state != null) {
                claimed.register(state.get(), leaf.ord);
            }
        }
        claimed.accumulateStatistics(frequency, Math.max(frequency, real.totalTermFreq()));
        return claimed;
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
