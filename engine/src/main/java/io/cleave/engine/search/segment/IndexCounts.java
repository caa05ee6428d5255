package io.cleave.engine.search.segment;

import java.io.IOException;
import java.util.function.LongUnaryOperator;
import org.apache.lucene.document.LongPoint;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.PointValues;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.util.IORunnable;
import org.jspecify.annotations.Nullable;

/** Counts all of a segment's documents by value from the index, which knows them without reading any. */
public final class IndexCounts {
    /** With fewer documents for each term, reading the documents is as quick. */
    private static final int DOCUMENTS_PER_TERM = 16;

    /** Takes some of the documents of a key. */
    @FunctionalInterface
    public interface Counter {
        void add(long key, long documents);
    }

    private IndexCounts() {}

    /** Null if the index cannot tell, or not quickly. */
    static @Nullable IORunnable ofTerms(
            LeafReader segment, String field, LongUnaryOperator keyOfOrdinal, Counter counter) throws IOException {
        Terms terms = segment.terms(field);
        if (terms == null || terms.size() > segment.maxDoc() / DOCUMENTS_PER_TERM) {
            return null;
        }
        return () -> {
            TermsEnum each = terms.iterator();
            for (long ordinal = 0; each.next() != null; ordinal++) {
                counter.add(keyOfOrdinal.applyAsLong(ordinal), each.docFreq());
            }
        };
    }

    /** Null if the index cannot tell. The keys must ascend with the values. */
    static @Nullable IORunnable ofNumbers(
            LeafReader segment, String field, LongUnaryOperator keyOfValue, Counter counter) throws IOException {
        PointValues points = segment.getPointValues(field);
        // A document with two values in one bucket would count twice.
        if (points == null || points.size() != points.getDocCount()) {
            return null;
        }
        return () -> new Walk(points.getPointTree(), keyOfValue, counter).count();
    }

    private record Walk(PointValues.PointTree tree, LongUnaryOperator keyOfValue, Counter counter)
            implements PointValues.IntersectVisitor {
        private long keyOf(byte[] point) {
            return keyOfValue.applyAsLong(LongPoint.decodeDimension(point, 0));
        }

        void count() throws IOException {
            long least = keyOf(tree.getMinPackedValue());
            if (least == keyOf(tree.getMaxPackedValue())) {
                counter.add(least, tree.size());
            } else if (tree.moveToChild()) {
                do {
                    count();
                } while (tree.moveToSibling());
                tree.moveToParent();
            } else {
                tree.visitDocValues(this);
            }
        }

        @Override
        public void visit(int doc, byte[] point) {
            counter.add(keyOf(point), 1);
        }

        @Override
        public void visit(int doc) {
            throw new IllegalStateException("every point is asked for with its value");
        }

        @Override
        public PointValues.Relation compare(byte[] least, byte[] greatest) {
            return PointValues.Relation.CELL_CROSSES_QUERY;
        }
    }
}
