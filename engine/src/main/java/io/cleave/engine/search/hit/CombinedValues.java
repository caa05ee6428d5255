package io.cleave.engine.search.hit;

import io.cleave.engine.schema.mapping.ValueFormat;
import java.io.IOException;
import java.util.Arrays;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.SortedNumericDocValues;
import org.apache.lucene.search.DoubleValues;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.LongValues;
import org.apache.lucene.search.LongValuesSource;
import org.apache.lucene.util.ArrayUtil;
import org.apache.lucene.util.BitSet;
import org.apache.lucene.util.NumericUtils;
import org.jspecify.annotations.Nullable;

/** One number made of a document's several, or of its nested documents', encoded as the field's own doc values are. */
final class CombinedValues extends LongValuesSource {
    private final SortValues source;
    private final Order.Mode mode;
    private final boolean decimal;
    private final long missing;
    private final @Nullable NestedValues nested;

    CombinedValues(SortValues source, Order.Mode mode, long missing, @Nullable NestedValues nested) {
        this.nested = nested;
        this.source = source;
        this.mode = mode;
        decimal = source.format().kind() == ValueFormat.Kind.DECIMAL;
        this.missing = missing;
    }

    @Override
    public LongValues getValues(LeafReaderContext leaf, DoubleValues scores) throws IOException {
        SortedNumericDocValues values = DocValues.getSortedNumeric(source.in(leaf.reader()), source.name());
        BitSet parents = nested == null ? null : nested.parents().getBitSet(leaf);
        BitSet children = nested == null ? null : nested.children().getBitSet(leaf);
        return new LongValues() {
            private long[] numbers = new long[8];
            private int count;
            private int current = -1;
            private long value;

            @Override
            public long longValue() {
                return value;
            }

            @Override
            public boolean advanceExact(int doc) throws IOException {
                // A comparator may ask for one document twice, and its children cannot be read again.
                if (doc != current) {
                    current = doc;
                    count = 0;
                    if (nested == null) {
                        gather(doc);
                    } else if (parents != null && children != null) {
                        int left = nested.maxChildren();
                        for (int child = children.nextSetBit(NestedPlace.firstChild(parents, doc));
                                child < doc && left > 0;
                                child = children.nextSetBit(child + 1)) {
                            gather(child);
                            left--;
                        }
                    }
                    value = count == 0 ? missing : combine(numbers, count);
                }
                return true;
            }

            private void gather(int doc) throws IOException {
                for (int left = values.advanceExact(doc) ? values.docValueCount() : 0; left > 0; left--) {
                    numbers = ArrayUtil.grow(numbers, count + 1);
                    numbers[count++] = values.nextValue();
                }
            }
        };
    }

    private long combine(long[] numbers, int count) {
        Arrays.sort(numbers, 0, count);
        return switch (mode) {
            case MIN -> numbers[0];
            case MAX -> numbers[count - 1];
            case SUM -> divide(numbers, 0, count, 1);
            case AVG -> divide(numbers, 0, count, count);
            case MEDIAN -> divide(numbers, (count - 1) / 2, count / 2 + 1, 2 - count % 2);
        };
    }

    private long divide(long[] numbers, int from, int to, int divisor) {
        double sum = 0;
        for (int i = from; i < to; i++) {
            sum += decimal ? NumericUtils.sortableLongToDouble(numbers[i]) : (double) numbers[i];
        }
        return decimal ? NumericUtils.doubleToSortableLong(sum / divisor) : Math.round(sum / divisor);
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
        return "%s(%s, missing %d, of %s)".formatted(mode, source, missing, nested);
    }
}
