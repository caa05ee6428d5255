package io.cleave.engine.search.segment;

import io.cleave.engine.schema.mapping.Similarities;
import io.cleave.engine.support.memory.Heap;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.BoostQuery;
import org.apache.lucene.search.CollectionStatistics;
import org.apache.lucene.search.DisjunctionMaxQuery;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.LRUQueryCache;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.QueryCache;
import org.apache.lucene.search.QueryCachingPolicy;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.search.TermStatistics;
import org.apache.lucene.search.UsageTrackingQueryCachingPolicy;
import org.jspecify.annotations.Nullable;

/** Builds weights on one core, and notes the statistics that they use. */
final class CoreSearcher extends IndexSearcher {
    private static final int CACHED_FILTERS = 10_000;
    private static final QueryCache FILTERS = new LRUQueryCache(CACHED_FILTERS, Heap.CACHED_FILTERS);
    private static final QueryCachingPolicy POLICY = new UsageTrackingQueryCachingPolicy();

    /** For all cores of a view but the first, so that one search counts as one use of a filter. */
    private static final QueryCachingPolicy UNCOUNTED = new QueryCachingPolicy() {
        @Override
        public void onUse(Query query) {}

        @Override
        public boolean shouldCache(Query query) throws IOException {
            return POLICY.shouldCache(query);
        }
    };

    private final Statistics own = Statistics.empty();
    private final @Nullable Statistics shared;

    CoreSearcher(DirectoryReader core, boolean first, @Nullable Statistics shared) {
        super(core);
        this.shared = shared;
        setSimilarity(Similarities.DEFAULT);
        setQueryCache(FILTERS);
        setQueryCachingPolicy(first ? POLICY : UNCOUNTED);
    }

    Statistics own() {
        return own;
    }

    @Override
    public TermStatistics termStatistics(Term term, int docFreq, long totalTermFreq) throws IOException {
        TermStatistics local = super.termStatistics(term, docFreq, totalTermFreq);
        // A fuzzy or blended clause may claim more documents for a term than it has, which must not inflate a total.
        own.terms().merge(term, local, (seen, _) -> seen.docFreq() <= docFreq ? seen : local);
        return shared == null ? local : shared.terms().getOrDefault(term, local);
    }

    @Override
    public @Nullable CollectionStatistics collectionStatistics(String field) throws IOException {
        CollectionStatistics local = own.fields().get(field);
        if (local == null) {
            local = super.collectionStatistics(field);
            if (local == null) {
                return null;
            }
            own.fields().put(field, local);
        }
        return shared == null ? local : shared.fields().getOrDefault(field, local);
    }

    /** What the terms that were already looked up show of a query's matches. */
    MatchEstimate matchEstimate(Query rewritten) {
        List<Term> terms = new ArrayList<>();
        boolean termsAlone = addSufficientTerms(rewritten, terms);
        long commonest = 0;
        for (Term term : terms) {
            TermStatistics seen = own.terms().get(term);
            commonest = Math.max(commonest, seen == null ? 0 : seen.docFreq());
        }
        return new MatchEstimate(Math.max(0, commonest - getIndexReader().numDeletedDocs()), commonest, termsAlone);
    }

    /** Adds the terms of which any one makes a match, and returns whether nothing else does. */
    private static boolean addSufficientTerms(Query query, List<Term> terms) {
        return switch (query) {
            // A term that brings its own statistics is blended, and they are not its real ones.
            case TermQuery term when term.getTermStates() == null -> terms.add(term.getTerm());
            case BoostQuery boosted -> addSufficientTerms(boosted.getQuery(), terms);
            case DisjunctionMaxQuery best -> addSufficientTerms(best.getDisjuncts(), terms);
            case BooleanQuery any
            when any.getMinimumNumberShouldMatch() <= 1
                    && any.getClauses(BooleanClause.Occur.SHOULD).size()
                            == any.clauses().size() ->
                addSufficientTerms(any.getClauses(BooleanClause.Occur.SHOULD), terms);
            default -> false;
        };
    }

    private static boolean addSufficientTerms(Collection<Query> alternatives, List<Term> terms) {
        boolean termsAlone = true;
        for (Query alternative : alternatives) {
            termsAlone &= addSufficientTerms(alternative, terms);
        }
        return termsAlone;
    }
}
