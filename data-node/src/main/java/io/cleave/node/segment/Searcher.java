package io.cleave.node.segment;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.node.concurrent.Deadline;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.LeafReaderContext;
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
import org.apache.lucene.util.Bits;
import org.jspecify.annotations.Nullable;

/**
 * One search of a view, on one thread. Each core scores with its own statistics, but a collector sees them all as one
 * index, so they share its top hits, its thresholds and its buckets.
 */
public final class Searcher {
    private static final long TIME_SLICE_NANOS = Duration.ofMillis(20).toNanos();

    private final View view;
    private final int[] ranks;
    private final List<CoreSearcher> cores = new ArrayList<>();
    /** By the ordinal of each of the view's leaves. */
    private final int[] coreOfLeaf;

    private final List<LeafReaderContext> ownLeaves = new ArrayList<>();
    private final Deadline deadline;
    private long sliceStart = System.nanoTime();

    /**
     * Starts a search.
     *
     * @param ranks of the view's cores, ascending
     * @param statistics to score with instead of each core's own
     */
    public Searcher(View view, int[] ranks, @Nullable Statistics statistics, Deadline deadline) {
        this.view = view;
        this.ranks = ranks;
        this.deadline = deadline;
        coreOfLeaf = new int[view.leaves().size()];
        for (DirectoryReader core : view.cores()) {
            Arrays.fill(coreOfLeaf, ownLeaves.size(), coreOfLeaf.length, cores.size());
            ownLeaves.addAll(core.leaves());
            cores.add(new CoreSearcher(core, cores.isEmpty(), statistics));
        }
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

    /** The statistics that this search has used, summed over its cores. */
    public Statistics statistics() {
        Statistics sum = Statistics.empty();
        cores.forEach(core -> sum.add(core.own()));
        return sum;
    }

    /** The query as the core that holds a document runs it. */
    public Query rewrite(Query query, int doc) throws IOException {
        return cores.get(coreOfLeaf[view.leafOf(doc).ord]).rewrite(query);
    }

    public Prepared prepare(Query query, ScoreMode mode) throws IOException {
        return new Prepared(query, mode);
    }

    /** Ends a search that is out of time, and lets other virtual threads run during a long one. */
    public void checkpoint() {
        long now = System.nanoTime();
        if (now - deadline.nanos() > 0) {
            throw new CleaveException(ErrorCode.SEARCH_TIMEOUT, "the search did not finish within its timeout");
        }
        if (now - sliceStart > TIME_SLICE_NANOS) {
            LockSupport.parkNanos(1);
            sliceStart = System.nanoTime();
        }
    }

    /** A query with its weight in each core. Leaves and documents are the view's. */
    public final class Prepared {
        private final List<Query> rewritten = new ArrayList<>();
        private final List<Weight> weights = new ArrayList<>();

        private Prepared(Query query, ScoreMode mode) throws IOException {
            for (CoreSearcher core : cores) {
                rewritten.add(core.rewrite(mode.needsScores() ? query : new ConstantScoreQuery(query)));
                weights.add(core.createWeight(rewritten.getLast(), mode, 1));
            }
        }

        private Weight weight(LeafReaderContext leaf) {
            return weights.get(coreOfLeaf[leaf.ord]);
        }

        /** A lower bound on the number of matches that costs nothing to find. */
        public long certainMatches() {
            long sum = 0;
            for (int core = 0; core < cores.size(); core++) {
                sum += cores.get(core).certainMatches(rewritten.get(core));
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
            checkpoint();
            ScorerSupplier supplier = weight(leaf).scorerSupplier(ownLeaves.get(leaf.ord));
            if (supplier == null) {
                return;
            }
            try {
                LeafCollector hits = collector.getLeafCollector(leaf);
                supplier.setTopLevelScoringClause();
                supplier.bulkScorer().score(hits, leaf.reader().getLiveDocs(), 0, DocIdSetIterator.NO_MORE_DOCS);
                hits.finish();
            } catch (CollectionTerminatedException _) {
                // The collector needs no more of this segment.
            }
        }
    }
}
