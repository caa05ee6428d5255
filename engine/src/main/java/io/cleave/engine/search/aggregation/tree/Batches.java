package io.cleave.engine.search.aggregation.tree;

import io.cleave.engine.search.segment.Rows;
import io.cleave.engine.search.segment.Searcher;
import java.io.IOException;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.Collector;
import org.apache.lucene.search.DocIdStream;
import org.apache.lucene.search.LeafCollector;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.Scorable;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.util.IOFunction;
import org.apache.lucene.util.IORunnable;
import org.jspecify.annotations.Nullable;

/** Hands the matches of a query to an aggregator, a batch at a time and without scores. */
public final class Batches implements Collector {
    private static final int BATCHES_PER_CHECK = 4;

    private final Searcher searcher;
    private final IOFunction<LeafReaderContext, Aggregation.Sink> sinks;
    private final Rows rows;
    private final int[] streamed = new int[Rows.BATCH];
    private long matches;
    private int fed;

    private Batches(Scope scope, IOFunction<LeafReaderContext, Aggregation.Sink> sinks) {
        this.searcher = scope.searcher();
        this.sinks = sinks;
        this.rows = scope.newRows();
    }

    /** Returns the number of matches. They are all in bucket 0. */
    public static long feed(
            Scope scope,
            Query query,
            IOFunction<LeafReaderContext, Aggregation.Sink> sinks,
            IOFunction<LeafReaderContext, @Nullable IORunnable> shortCuts)
            throws IOException {
        Batches batches = new Batches(scope, sinks);
        Searcher.Prepared prepared = scope.searcher().prepare(query, batches.scoreMode());
        for (LeafReaderContext leaf : scope.searcher().view().leaves()) {
            IORunnable shortCut =
                    leaf.reader().hasDeletions() || BucketTable.hasWeights(leaf) ? null : shortCuts.apply(leaf);
            if (shortCut != null && prepared.quickCount(leaf) == leaf.reader().maxDoc()) {
                shortCut.run();
                batches.matches += leaf.reader().maxDoc();
            } else {
                prepared.collect(batches, leaf);
            }
        }
        return batches.matches;
    }

    @Override
    public ScoreMode scoreMode() {
        return ScoreMode.COMPLETE_NO_SCORES;
    }

    @Override
    public LeafCollector getLeafCollector(LeafReaderContext leaf) throws IOException {
        Aggregation.Sink sink = sinks.apply(leaf);
        return new LeafCollector() {
            @Override
            public void setScorer(Scorable scores) {}

            @Override
            public void collect(int doc) throws IOException {
                rows.docs[rows.size++] = doc;
                if (rows.size == Rows.BATCH) {
                    finish();
                }
            }

            @Override
            public void collect(DocIdStream stream) throws IOException {
                for (int count; (count = stream.intoArray(streamed)) > 0; ) {
                    if (rows.size + count >= Rows.BATCH) {
                        finish();
                    }
                    System.arraycopy(streamed, 0, rows.docs, rows.size, count);
                    rows.size += count;
                    if (rows.size == Rows.BATCH) {
                        finish();
                    }
                }
            }

            @Override
            public void finish() throws IOException {
                if (rows.size > 0) {
                    sink.accept(rows);
                    matches += rows.size;
                    rows.size = 0;
                    if (++fed % BATCHES_PER_CHECK == 0) {
                        searcher.checkpoint();
                    }
                }
            }
        };
    }
}
