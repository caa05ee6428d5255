package io.cleave.node.segment;

import java.io.IOException;
import java.util.Collection;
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
import org.apache.lucene.search.similarities.BM25Similarity;
import org.apache.lucene.search.similarities.Similarity;
import org.jspecify.annotations.Nullable;

/** Builds weights on one core, and notes the statistics that they use. */
final class CoreSearcher extends IndexSearcher {
    private static final int CACHED_FILTERS = 10_000;
    private static final QueryCache FILTERS =
            new LRUQueryCache(CACHED_FILTERS, Runtime.getRuntime().maxMemory() / 20);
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

    /** BM25 with the factor k1 + 1, which Lucene has dropped and Elasticsearch keeps. */
    private static final Similarity BM25 = new Similarity() {
        private final BM25Similarity plain = new BM25Similarity();

        @Override
        public SimScorer scorer(float boost, CollectionStatistics field, TermStatistics... terms) {
            return plain.scorer(boost * (1 + plain.getK1()), field, terms);
        }
    };

    private final Statistics own = Statistics.empty();
    private final @Nullable Statistics shared;

    CoreSearcher(DirectoryReader core, boolean first, @Nullable Statistics shared) {
        super(core);
        this.shared = shared;
        setSimilarity(BM25);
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

    /** At least this many live documents match, as far as the terms that were already looked up show. */
    long certainMatches(Query rewritten) {
        return switch (rewritten) {
            // A term that brings its own statistics is blended, and they are not its real ones.
            case TermQuery term
            when term.getTermStates() == null -> {
                TermStatistics seen = own.terms().get(term.getTerm());
                yield seen == null
                        ? 0
                        : Math.max(0, seen.docFreq() - getIndexReader().numDeletedDocs());
            }
            case BoostQuery boosted -> certainMatches(boosted.getQuery());
            case DisjunctionMaxQuery best -> most(best.getDisjuncts());
            case BooleanQuery any
            when any.getMinimumNumberShouldMatch() <= 1
                    && any.getClauses(BooleanClause.Occur.SHOULD).size()
                            == any.clauses().size() -> most(any.getClauses(BooleanClause.Occur.SHOULD));
            default -> 0;
        };
    }

    private long most(Collection<Query> alternatives) {
        long most = 0;
        for (Query alternative : alternatives) {
            most = Math.max(most, certainMatches(alternative));
        }
        return most;
    }
}
