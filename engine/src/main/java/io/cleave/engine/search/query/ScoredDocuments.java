package io.cleave.engine.search.query;

import io.cleave.engine.search.segment.SearchMemory;
import io.cleave.engine.search.segment.View;
import java.io.IOException;
import java.util.Arrays;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.AbstractDocIdSetIterator;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.Explanation;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.MatchNoDocsQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.QueryVisitor;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.Scorer;
import org.apache.lucene.search.ScorerSupplier;
import org.apache.lucene.search.Weight;
import org.jspecify.annotations.Nullable;

/** Matches some documents of one shard, each with a score that is known already. */
final class ScoredDocuments extends Query {
    /** Each is a document's number and then the bits of its score. They ascend. */
    private final long[] entries;

    private final String reason;

    private ScoredDocuments(long[] entries, String reason) {
        this.reason = reason;
        this.entries = entries;
    }

    static final class Builder {
        private final SearchMemory memory = new SearchMemory();
        private long[] entries = new long[0];
        private int size;
        private final String reason;

        /** The reason is how an explanation describes a score. */
        Builder(String reason) {
            this.reason = reason;
        }

        void add(int doc, float score) {
            entries = memory.grow(entries, size + 1);
            entries[size++] = ((long) doc << Integer.SIZE) | Float.floatToIntBits(score);
        }

        Query build() {
            return build(0, Integer.MAX_VALUE);
        }

        /** For documents that are numbered through a view: those of one core, which may be none of the view's. */
        Query build(View view, IndexReader core) {
            int position = view.searched().indexOf(core);
            return position < 0 ? MatchNoDocsQuery.INSTANCE : build(view.startOf(position), view.startOf(position + 1));
        }

        private Query build(long from, long to) {
            long[] own = Arrays.stream(entries, 0, size)
                    .filter(entry -> entry >> Integer.SIZE >= from && entry >> Integer.SIZE < to)
                    .map(entry -> entry - (from << Integer.SIZE))
                    .sorted()
                    .toArray();
            return own.length == 0 ? MatchNoDocsQuery.INSTANCE : new ScoredDocuments(own, reason);
        }
    }

    @Override
    public Weight createWeight(IndexSearcher searcher, ScoreMode mode, float boost) {
        return new Weight(this) {
            @Override
            public ScorerSupplier scorerSupplier(LeafReaderContext leaf) {
                return new DefaultScorerSupplier(new InSegment(leaf, boost));
            }

            @Override
            public Explanation explain(LeafReaderContext leaf, int doc) throws IOException {
                Scorer scorer = scorer(leaf);
                return scorer.iterator().advance(doc) == doc
                        ? Explanation.match(scorer.score(), reason)
                        : Explanation.noMatch("it does not have " + reason);
            }

            @Override
            public boolean isCacheable(LeafReaderContext leaf) {
                return false;
            }
        };
    }

    private int firstFrom(long doc) {
        int found = Arrays.binarySearch(entries, doc << Integer.SIZE);
        return found < 0 ? -1 - found : found;
    }

    private final class InSegment extends Scorer {
        private final float boost;
        private final DocIdSetIterator documents;
        private int at;

        InSegment(LeafReaderContext leaf, float boost) {
            this.boost = boost;
            int end = firstFrom((long) leaf.docBase + leaf.reader().maxDoc());
            documents = new AbstractDocIdSetIterator() {
                @Override
                public int advance(int target) {
                    at = firstFrom(leaf.docBase + Math.min(target, leaf.reader().maxDoc()));
                    doc = at < end ? (int) (entries[at] >>> Integer.SIZE) - leaf.docBase : NO_MORE_DOCS;
                    return doc;
                }

                @Override
                public int nextDoc() {
                    return advance(doc == NO_MORE_DOCS ? doc : doc + 1);
                }

                @Override
                public long cost() {
                    return (long) end - firstFrom(leaf.docBase);
                }
            };
        }

        @Override
        public int docID() {
            return documents.docID();
        }

        @Override
        public DocIdSetIterator iterator() {
            return documents;
        }

        @Override
        public float getMaxScore(int upTo) {
            return Float.POSITIVE_INFINITY;
        }

        @Override
        public float score() {
            return boost * Float.intBitsToFloat((int) entries[at]);
        }
    }

    @Override
    public void visit(QueryVisitor visitor) {
        visitor.visitLeaf(this);
    }

    @Override
    public String toString(String field) {
        return "%d scored documents".formatted(entries.length);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ScoredDocuments query && Arrays.equals(entries, query.entries);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(entries);
    }
}
