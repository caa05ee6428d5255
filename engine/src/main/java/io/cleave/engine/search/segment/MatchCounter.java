package io.cleave.engine.search.segment;

import java.io.IOException;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.CollectionTerminatedException;
import org.apache.lucene.search.DocIdStream;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.SimpleCollector;

/** Counts matches, from the index alone where it can, and stops once there are more than a bound. */
public final class MatchCounter extends SimpleCollector {
    private final long bound;
    private long count;

    private MatchCounter(long bound) {
        this.bound = bound;
    }

    public static long count(Searcher searcher, Query query, int bound) throws IOException {
        MatchCounter counter = new MatchCounter(bound);
        Searcher.Prepared prepared = searcher.prepare(query, counter.scoreMode());
        for (LeafReaderContext leaf : searcher.view().leaves()) {
            if (counter.count <= bound) {
                int known = prepared.quickCount(leaf);
                if (known < 0) {
                    prepared.collect(counter, leaf);
                } else {
                    counter.count += known;
                }
            }
        }
        return counter.count;
    }

    @Override
    public ScoreMode scoreMode() {
        return ScoreMode.COMPLETE_NO_SCORES;
    }

    @Override
    public void collect(int doc) {
        add(1);
    }

    @Override
    public void collect(DocIdStream stream) throws IOException {
        add(stream.count());
    }

    @Override
    public void collectRange(int from, int to) {
        add(to - from);
    }

    private void add(int more) {
        count += more;
        if (count > bound) {
            throw new CollectionTerminatedException();
        }
    }
}
