package io.cleave.engine.schema.mapping;

import com.google.common.math.LongMath;
import java.io.IOException;
import java.util.Objects;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.SortedNumericDocValues;
import org.apache.lucene.search.DoubleValues;
import org.apache.lucene.search.DoubleValuesSource;
import org.apache.lucene.search.IndexSearcher;
import org.jspecify.annotations.Nullable;

/** How near a document's nearest value lies to an origin, from doc values alone. */
final class Nearness extends DoubleValuesSource {
    private final String field;
    private final long origin;
    private final long pivot;

    Nearness(String field, long origin, long pivot) {
        this.field = field;
        this.origin = origin;
        this.pivot = pivot;
    }

    @Override
    public DoubleValues getValues(LeafReaderContext leaf, @Nullable DoubleValues scores) throws IOException {
        SortedNumericDocValues values = DocValues.getSortedNumeric(leaf.reader(), field);
        return new DoubleValues() {
            private long distance;

            @Override
            public boolean advanceExact(int doc) throws IOException {
                if (!values.advanceExact(doc)) {
                    return false;
                }
                distance = Long.MAX_VALUE;
                for (int left = values.docValueCount(); left > 0; left--) {
                    long value = values.nextValue();
                    distance = Math.min(
                            distance, LongMath.saturatedSubtract(Math.max(value, origin), Math.min(value, origin)));
                }
                return true;
            }

            @Override
            public double doubleValue() {
                return pivot / (pivot + (double) distance);
            }
        };
    }

    @Override
    public boolean needsScores() {
        return false;
    }

    @Override
    public DoubleValuesSource rewrite(IndexSearcher searcher) {
        return this;
    }

    @Override
    public boolean isCacheable(LeafReaderContext leaf) {
        return DocValues.isCacheable(leaf, field);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Nearness that
                && field.equals(that.field)
                && origin == that.origin
                && pivot == that.pivot;
    }

    @Override
    public int hashCode() {
        return Objects.hash(field, origin, pivot);
    }

    @Override
    public String toString() {
        return "nearness of %s to %d, by %d".formatted(field, origin, pivot);
    }
}
