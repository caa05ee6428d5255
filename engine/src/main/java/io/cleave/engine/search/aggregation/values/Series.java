package io.cleave.engine.search.aggregation.values;

import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.search.segment.Column;
import io.cleave.engine.search.segment.IndexCounts;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.LongUnaryOperator;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.util.IORunnable;
import org.jspecify.annotations.Nullable;

/** The values that an aggregator reads, each as a long that stands for a key. */
public interface Series {
    Column.Cursor open(LeafReaderContext leaf) throws IOException;

    Object key(long value) throws IOException;

    /** Compares two values as their keys do. */
    default int compare(long left, long right) {
        return Long.compare(left, right);
    }

    /** As {@link Column#countAll}. */
    default @Nullable IORunnable countAll(
            LeafReaderContext leaf, LongUnaryOperator keyOfValue, IndexCounts.Counter counter) throws IOException {
        return null;
    }

    /** How many values there are if they are the ordinals of terms, or else -1. */
    default long ordinalCount() {
        return -1;
    }

    static Series of(Column column) {
        return new Series() {
            @Override
            public Column.Cursor open(LeafReaderContext leaf) throws IOException {
                return column.open(leaf);
            }

            @Override
            public Object key(long value) throws IOException {
                return column.key(value);
            }

            @Override
            public @Nullable IORunnable countAll(
                    LeafReaderContext leaf, LongUnaryOperator keyOfValue, IndexCounts.Counter counter)
                    throws IOException {
                return column.countAll(leaf, keyOfValue, counter);
            }

            @Override
            public long ordinalCount() {
                return column.ordinalCount();
            }
        };
    }

    /** Numbers that are computed from these values. */
    default Series map(LongUnaryOperator change, ValueFormat format) {
        return new Series() {
            @Override
            public Column.Cursor open(LeafReaderContext leaf) throws IOException {
                Column.Cursor cursor = Series.this.open(leaf);
                return (rows, into) -> {
                    cursor.read(rows, into);
                    for (int row = 0; row < into.size; row++) {
                        into.values[row] = change.applyAsLong(into.values[row]);
                    }
                    // A document's repeats must be neighbours, to be counted once.
                    for (int first = 0, end; !into.distinct && first < into.size; first = end) {
                        end = into.endOfRun(first);
                        Arrays.sort(into.values, first, end);
                    }
                };
            }

            @Override
            public Object key(long value) {
                return format.decode(value);
            }
        };
    }
}
