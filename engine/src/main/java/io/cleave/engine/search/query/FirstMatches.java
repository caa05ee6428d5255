package io.cleave.engine.search.query;

import io.cleave.engine.search.segment.MatchCounter;
import io.cleave.engine.search.segment.Searcher;
import java.io.IOException;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.CollectionTerminatedException;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.SimpleCollector;
import org.jspecify.annotations.Nullable;

/** The first matches of a query in a view, for {@code terminate_after}. */
public final class FirstMatches extends SimpleCollector {
    private final ScoredDocuments.Builder documents = new ScoredDocuments.Builder("a place among the first matches");
    private long left;
    private int base;

    private FirstMatches(int count) {
        left = count;
    }

    /** Matches the first so many, or is null if there are no more than those. */
    public static @Nullable Query of(Query query, int count, Searcher searcher) throws IOException {
        if (MatchCounter.count(searcher, query, count) <= count) {
            return null;
        }
        FirstMatches first = new FirstMatches(count);
        searcher.prepare(query, first.scoreMode()).collect(first);
        return new DeferredQuery(
                "the first %d matches".formatted(count),
                core -> first.documents.build(searcher.view(), core.getIndexReader()));
    }

    @Override
    public ScoreMode scoreMode() {
        return ScoreMode.COMPLETE_NO_SCORES;
    }

    @Override
    protected void doSetNextReader(LeafReaderContext leaf) {
        base = leaf.docBase;
    }

    @Override
    public void collect(int doc) {
        if (left-- <= 0) {
            throw new CollectionTerminatedException();
        }
        documents.add(base + doc, 0);
    }
}
