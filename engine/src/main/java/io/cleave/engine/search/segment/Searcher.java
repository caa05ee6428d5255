package io.cleave.engine.search.segment;

import io.cleave.engine.support.memory.MemoryAccount;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.BulkScorer;
import org.apache.lucene.search.CollectionTerminatedException;
import org.apache.lucene.search.Collector;
import org.apache.lucene.search.ConstantScoreQuery;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.Explanation;
import org.apache.lucene.search.LeafCollector;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.Scorer;
import org.apache.lucene.search.ScorerSupplier;
import org.apache.lucene.search.Weight;
import org.apache.lucene.search.similarities.Similarity;
import org.apache.lucene.util.Bits;
import org.apache.lucene.util.FixedBitSet;
import org.jspecify.annotations.Nullable;

/**
 * One search of a view, on one thread. Each core has its own weights, but a collector sees them all as one
 * index, so they share its top hits, its thresholds and its buckets.
 */
public final class Searcher {
    /** A segment is scored a window at a time, so that a search can stop within it. Quick windows grow. */
    private static final int FIRST_WINDOW = 1 << 14;

    private static final long QUICK_WINDOW_NANOS = Duration.ofMillis(2).toNanos();

    private final View view;
    private final int[] ranks;
    private final List<CoreSearcher> cores = new ArrayList<>();
    /** By the ordinal of each of the view's leaves. */
    private final int[] coreOfLeaf;

    private final List<LeafReaderContext> ownLeaves = new ArrayList<>();
    private final TimeLimit timeLimit;

    /**
     * Starts a search.
     *
     * @param ranks of the view's cores, ascending
     * @param facts that every core scores with
     */
    public Searcher(View view, int[] ranks, TermFacts facts, TimeLimit timeLimit) {
        this.view = view;
        this.ranks = ranks;
        this.timeLimit = timeLimit;
        coreOfLeaf = new int[view.leaves().size()];
        for (IndexReader core : view.searched()) {
            Arrays.fill(coreOfLeaf, ownLeaves.size(), coreOfLeaf.length, cores.size());
            ownLeaves.addAll(core.leaves());
            cores.add(new CoreSearcher(core, cores.isEmpty(), facts));
        }
    }

    /** Says, before any query is prepared, how terms are scored. */
    public Searcher scoringBy(Similarity similarity) {
        cores.forEach(core -> core.setSimilarity(similarity));
        return this;
    }

    public View view() {
        return view;
    }

    public long placeOf(int doc) {
        int core = coreOfLeaf[view.leafOf(doc).ord];
        return (long) ranks[core] << Integer.SIZE | (doc - view.startOf(core));
    }

    /** The last document at or before a place, which may be on another node; -1 if there is none. */
    public int docAtOrBefore(long place) {
        int core = Arrays.binarySearch(ranks, (int) (place >> Integer.SIZE));
        if (core < 0) {
            return view.startOf(-1 - core) - 1;
        }
        return (int) Math.min(view.startOf(core) + (place & 0xFFFF_FFFFL), view.startOf(core + 1) - 1L);
    }

    /** The query as the core that holds a document runs it. */
    public Query rewrite(Query query, int doc) throws IOException {
        return cores.get(coreOfLeaf[view.leafOf(doc).ord]).rewrite(query);
    }

    public Prepared prepare(Query query, ScoreMode mode) throws IOException {
        return new Prepared(query, mode);
    }

    /** Whether work that collects nothing may go on. It throws if the search was cancelled. */
    public boolean hasTime() {
        return timeLimit.permitsMore();
    }

    /** Called while collecting. Once time is up, it ends the collection, which keeps what it has so far. */
    public void checkpoint() {
        if (!timeLimit.permitsMore()) {
            throw new CollectionTerminatedException();
        }
    }

    /** A query with its weight in each core. Leaves and documents are the view's. */
    public final class Prepared {
        private final List<Query> rewritten = new ArrayList<>();
        private final List<Weight> weights = new ArrayList<>();

        private Prepared(Query query, ScoreMode mode) throws IOException {
            for (CoreSearcher core : cores) {
                rewritten.add(core.rewrite(mode.needsScores() ? query : new ConstantScoreQuery(query)));
                MemoryAccount.current().charge(QueryFootprint.toRun(rewritten.getLast(), core.getIndexReader()));
                weights.add(core.createWeight(rewritten.getLast(), mode, 1));
            }
        }

        private Weight weight(LeafReaderContext leaf) {
            return weights.get(coreOfLeaf[leaf.ord]);
        }

        public MatchEstimate matchEstimate() {
            MatchEstimate sum = MatchEstimate.NOTHING;
            for (int core = 0; core < cores.size(); core++) {
                sum = sum.plus(cores.get(core).matchEstimate(rewritten.get(core)));
            }
            return sum;
        }

        /** The matches in a segment if the index knows their number, or else -1. */
        public int quickCount(LeafReaderContext leaf) throws IOException {
            return weight(leaf).count(ownLeaves.get(leaf.ord));
        }

        public @Nullable Scorer scorer(LeafReaderContext leaf) throws IOException {
            return weight(leaf).scorer(ownLeaves.get(leaf.ord));
        }

        /** Tells which documents of a segment match. They must be asked for in order. */
        public Bits matches(LeafReaderContext leaf) throws IOException {
            ScorerSupplier supplier = weight(leaf).scorerSupplier(ownLeaves.get(leaf.ord));
            return supplier == null
                    ? new Bits.MatchNoBits(leaf.reader().maxDoc())
                    : new ForwardBits(
                            supplier.get(leaf.reader().maxDoc() / 16),
                            leaf.reader().maxDoc());
        }

        /** The documents of a segment that match and are not deleted. */
        public FixedBitSet liveMatches(LeafReaderContext leaf) throws IOException {
            MemoryAccount.current().charge(leaf.reader().maxDoc() / Byte.SIZE);
            FixedBitSet matches = new FixedBitSet(leaf.reader().maxDoc());
            Scorer scorer = scorer(leaf);
            if (scorer != null) {
                matches.or(scorer.iterator());
                Bits live = leaf.reader().getLiveDocs();
                if (live != null) {
                    live.applyMask(matches, 0);
                }
            }
            return matches;
        }

        /** The score of any document, or NaN if it does not match. */
        public float scoreOf(int doc) throws IOException {
            LeafReaderContext leaf = view.leafOf(doc);
            ScorerSupplier supplier = weight(leaf).scorerSupplier(ownLeaves.get(leaf.ord));
            Scorer scorer = supplier == null ? null : supplier.get(1);
            return scorer != null && new ForwardBits(scorer, leaf.reader().maxDoc()).get(doc - leaf.docBase)
                    ? scorer.score()
                    : Float.NaN;
        }

        /** The same for many documents, which ascend. */
        public float[] scoresOf(int[] documents) throws IOException {
            float[] scores = new float[documents.length];
            for (int next = 0; next < documents.length; ) {
                LeafReaderContext leaf = view.leafOf(documents[next]);
                Scorer scorer = scorer(leaf);
                Bits matches = scorer == null
                        ? new Bits.MatchNoBits(leaf.reader().maxDoc())
                        : new ForwardBits(scorer, leaf.reader().maxDoc());
                for (;
                        next < documents.length
                                && documents[next] - leaf.docBase
                                        < leaf.reader().maxDoc();
                        next++) {
                    scores[next] = scorer != null && hasTime() && matches.get(documents[next] - leaf.docBase)
                            ? scorer.score()
                            : Float.NaN;
                }
            }
            return scores;
        }

        public Explanation explain(int doc) throws IOException {
            LeafReaderContext leaf = view.leafOf(doc);
            return weight(leaf).explain(ownLeaves.get(leaf.ord), doc - leaf.docBase);
        }

        public void collect(Collector collector) throws IOException {
            for (LeafReaderContext leaf : view.leaves()) {
                collect(collector, leaf);
            }
        }

        public void collect(Collector collector, LeafReaderContext leaf) throws IOException {
            ScorerSupplier supplier =
                    timeLimit.permitsMore() ? weight(leaf).scorerSupplier(ownLeaves.get(leaf.ord)) : null;
            if (supplier == null) {
                return;
            }
            try {
                LeafCollector hits = collector.getLeafCollector(leaf);
                supplier.setTopLevelScoringClause();
                score(supplier.bulkScorer(), hits, leaf.reader());
                hits.finish();
            } catch (CollectionTerminatedException _) {
                // The collector needs no more of this segment, or time is up.
            }
        }

        private void score(BulkScorer scorer, LeafCollector hits, LeafReader segment) throws IOException {
            long window = FIRST_WINDOW;
            for (int next = 0; segment.maxDoc() > next; ) {
                if (segment.maxDoc() - next <= window) {
                    scorer.score(hits, segment.getLiveDocs(), next, DocIdSetIterator.NO_MORE_DOCS);
                    return;
                }
                long start = System.nanoTime();
                next = scorer.score(hits, segment.getLiveDocs(), next, (int) (next + window));
                window = System.nanoTime() - start < QUICK_WINDOW_NANOS ? window * 8 : window;
                if (next < segment.maxDoc() && !timeLimit.permitsMore()) {
                    return;
                }
            }
        }
    }
}
