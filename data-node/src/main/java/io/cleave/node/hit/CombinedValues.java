package io.cleave.node.hit;

import java.io.IOException;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.SortedNumericDocValues;
import org.apache.lucene.search.DoubleValues;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.LongValues;
import org.apache.lucene.search.LongValuesSource;
import org.apache.lucene.util.NumericUtils;
import org.jspecify.annotations.Nullable;

/** The sum, mean or median of each document's numbers, encoded as the field's own doc values are. */
final class CombinedValues extends LongValuesSource {
    private final String field;
    private final Order.Mode mode;
    private final boolean decimal;
    private final long missing;

    CombinedValues(String field, Order.Mode mode, boolean decimal, long missing) {
        this.field = field;
        this.mode = mode;
        this.decimal = decimal;
        this.missing = missing;
    }

    @Override
    public LongValues getValues(LeafReaderContext leaf, DoubleValues scores) throws IOException {
        SortedNumericDocValues values = DocValues.getSortedNumeric(leaf.reader(), field);
        return new LongValues() {
            private long value;

            @Override
            public long longValue() {
                return value;
            }

            @Override
            public boolean advanceExact(int doc) throws IOException {
                value = values.advanceExact(doc) ? combine(values) : missing;
                return true;
            }
        };
    }

    private long combine(SortedNumericDocValues values) throws IOException {
        int count = values.docValueCount();
        int first = mode == Order.Mode.MEDIAN ? (count - 1) / 2 : 0;
        int last = mode == Order.Mode.MEDIAN ? count / 2 : count - 1;
        double sum = 0;
        for (int i = 0; i <= last; i++) {
            long next = values.nextValue();
            sum += i < first ? 0 : decimal ? NumericUtils.sortableLongToDouble(next) : (double) next;
        }
        double combined = mode == Order.Mode.SUM ? sum : sum / (last - first + 1);
        return decimal ? NumericUtils.doubleToSortableLong(combined) : Math.round(combined);
    }

    @Override
    public boolean needsScores() {
        return false;
    }

    @Override
    public boolean isCacheable(LeafReaderContext leaf) {
        return false;
    }

    @Override
    public LongValuesSource rewrite(IndexSearcher searcher) {
        return this;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof CombinedValues values && toString().equals(values.toString());
    }

    @Override
    public int hashCode() {
        return toString().hashCode();
    }

    @Override
    public String toString() {
        return "%s(%s, missing %d)".formatted(mode, field, missing);
    }
}
