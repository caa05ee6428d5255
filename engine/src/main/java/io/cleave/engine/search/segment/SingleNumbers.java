package io.cleave.engine.search.segment;

import java.io.IOException;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.NumericDocValues;
import org.apache.lucene.index.SortedNumericDocValues;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.util.Accountable;
import org.apache.lucene.util.FixedBitSet;
import org.jspecify.annotations.Nullable;

/** The numbers of a field of one segment, in which no document has two, in an array. */
final class SingleNumbers implements Accountable {
    private final long[] values;
    /** Null if every document has a value. */
    private final @Nullable FixedBitSet present;

    private SingleNumbers(long[] values, @Nullable FixedBitSet present) {
        this.values = values;
        this.present = present;
    }

    /** Reads any numeric field. Only with a {@code missing} value does a document without one have a row. */
    static Column.Cursor open(LeafReader segment, String field, @Nullable Long missing) throws IOException {
        SortedNumericDocValues values = DocValues.getSortedNumeric(segment, field);
        DecodedValues<SingleNumbers> quick = new DecodedValues<>(
                segment, field, SingleNumbers.class, segment.maxDoc() / 2, () -> decode(segment, field));
        return (rows, into) -> {
            into.clear();
            SingleNumbers decoded = quick.orCount(rows.size);
            if (decoded != null) {
                decoded.read(rows, into, missing);
                return;
            }
            for (int row = 0; row < rows.size; row++) {
                if (values.advanceExact(rows.docs[row])) {
                    for (int left = values.docValueCount(); left > 0; left--) {
                        into.add(rows.docs[row], rows.buckets[row], values.nextValue());
                    }
                } else if (missing != null) {
                    into.add(rows.docs[row], rows.buckets[row], missing);
                }
            }
        };
    }

    private static @Nullable SingleNumbers decode(LeafReader segment, String field) throws IOException {
        NumericDocValues single = DocValues.unwrapSingleton(DocValues.getSortedNumeric(segment, field));
        if (single == null || segment.maxDoc() > DecodedValues.LARGEST_BYTES / Long.BYTES) {
            return null;
        }
        long[] values = new long[segment.maxDoc()];
        FixedBitSet present = new FixedBitSet(segment.maxDoc());
        for (int doc; (doc = single.nextDoc()) != DocIdSetIterator.NO_MORE_DOCS; ) {
            values[doc] = single.longValue();
            present.set(doc);
        }
        return new SingleNumbers(values, present.cardinality() == values.length ? null : present);
    }

    private void read(Rows rows, Rows into, @Nullable Long missing) {
        into.reserve(rows.size);
        into.distinct = rows.distinct;
        if (present == null) {
            System.arraycopy(rows.docs, 0, into.docs, 0, rows.size);
            System.arraycopy(rows.buckets, 0, into.buckets, 0, rows.size);
            for (int row = 0; row < rows.size; row++) {
                into.values[row] = values[rows.docs[row]];
            }
            into.size = rows.size;
            return;
        }
        for (int row = 0; row < rows.size; row++) {
            int doc = rows.docs[row];
            if (present.get(doc)) {
                into.set(into.size++, doc, rows.buckets[row], values[doc]);
            } else if (missing != null) {
                into.set(into.size++, doc, rows.buckets[row], missing);
            }
        }
    }

    @Override
    public long ramBytesUsed() {
        return (long) Long.BYTES * values.length + (present == null ? 0 : present.ramBytesUsed());
    }
}
