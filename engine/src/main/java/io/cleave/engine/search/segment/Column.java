package io.cleave.engine.search.segment;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.schema.mapping.ValueFormat;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.OrdinalMap;
import org.apache.lucene.index.SortedSetDocValues;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.IORunnable;
import org.apache.lucene.util.LongValues;
import org.jspecify.annotations.Nullable;

/** The doc values of a field as longs that sort as the values do: the numbers themselves, or the view's ordinals. */
public final class Column {
    /** Reads one segment, forwards only. */
    @FunctionalInterface
    public interface Cursor {
        /** Gives {@code into} a row for each value of each row. */
        void read(Rows rows, Rows into) throws IOException;

        /** Changes the rows of each batch once they have been read. */
        default Cursor then(Consumer<Rows> change) {
            return (rows, into) -> {
                read(rows, into);
                change.accept(into);
            };
        }
    }

    private static final int FEW_TERMS = 1024;

    private final View view;
    private final String field;
    private final UnaryOperator<LeafReader> segments;
    private final boolean stored;
    private final ValueFormat format;
    private final @Nullable OrdinalMap ordinals;
    private final @Nullable SortedSetDocValues[] dictionaries;
    private final @Nullable Object missingKey;
    private final long missing;
    /** The ordinal given to a missing value that no document has. Those of greater terms are one more. */
    private long inserted = Long.MAX_VALUE;

    /**
     * Reads a field, which has no values if it is null.
     *
     * @param missingKey the value of a document that has none
     */
    public Column(View view, @Nullable MappedField field, ValueFormat format, @Nullable Object missingKey)
            throws IOException {
        this.view = view;
        this.field = field == null ? "" : field.name();
        segments = field == null ? segment -> segment : field::valuesIn;
        stored = field == null || field.storesValues();
        this.format = format;
        this.missingKey = missingKey;
        ordinals = format.kind() == ValueFormat.Kind.BYTES ? view.ordinals(this.field, stored ? null : segments) : null;
        dictionaries =
                new SortedSetDocValues[ordinals == null ? 0 : view.leaves().size()];
        long found = missingKey == null ? 0 : ordinals == null ? format.encode(missingKey) : search(missingKey);
        if (ordinals != null && found < 0) {
            found = -1 - found;
            inserted = found;
        }
        missing = found;
    }

    /** How many ordinals there are, or -1 for numbers. */
    public long ordinalCount() {
        return ordinals == null ? -1 : ordinals.getValueCount() + (inserted == Long.MAX_VALUE ? 0 : 1);
    }

    public Object key(long value) throws IOException {
        if (ordinals == null) {
            return format.decode(value);
        }
        if (value == inserted) {
            return requireNonNull(missingKey);
        }
        long ordinal = value > inserted ? value - 1 : value;
        int leaf = ordinals.getFirstSegmentNumber(ordinal);
        SortedSetDocValues dictionary = dictionaries[leaf];
        if (dictionary == null) {
            dictionary = DocValues.getSortedSet(
                    segments.apply(view.leaves().get(leaf).reader()), field);
            dictionaries[leaf] = dictionary;
        }
        return BytesRef.deepCopyOf(dictionary.lookupOrd(ordinals.getFirstSegmentOrd(ordinal)));
    }

    /** A term's ordinal, or as {@link Arrays#binarySearch} says where it would be. */
    public long search(Object term) throws IOException {
        long low = 0;
        for (long high = ordinalCount() - 1; low <= high; ) {
            long middle = (low + high) >>> 1;
            int order = Keys.compare(key(middle), term);
            if (order == 0) {
                return middle;
            }
            low = order < 0 ? middle + 1 : low;
            high = order > 0 ? middle - 1 : high;
        }
        return -1 - low;
    }

    public Cursor open(LeafReaderContext leaf) throws IOException {
        return ordinals == null
                ? SingleNumbers.open(segments.apply(leaf.reader()), field, missingKey == null ? null : missing)
                : terms(segments.apply(leaf.reader()), ordinals.getGlobalOrds(leaf.ord));
    }

    /** A way to count all the documents of a segment that has no deleted ones without reading them, if there is one. */
    public @Nullable IORunnable countAll(
            LeafReaderContext leaf, LongUnaryOperator keyOfValue, IndexCounts.Counter counter) throws IOException {
        if (missingKey != null || !stored) {
            return null;
        }
        if (ordinals == null) {
            return IndexCounts.ofNumbers(leaf.reader(), field, keyOfValue, counter);
        }
        LongValues global = ordinals.getGlobalOrds(leaf.ord);
        return IndexCounts.ofTerms(
                leaf.reader(), field, ordinal -> keyOfValue.applyAsLong(global.get(ordinal)), counter);
    }

    private Cursor terms(LeafReader segment, LongValues global) throws IOException {
        Cursor own = TermOrdinals.open(segment, field, missingKey != null);
        long count = DocValues.getSortedSet(segment, field).getValueCount();
        long[] unpacked = new long[count > FEW_TERMS ? 0 : (int) count];
        Arrays.setAll(unpacked, ordinal -> shifted(global.get(ordinal)));
        return (rows, into) -> {
            own.read(rows, into);
            for (int row = 0; row < into.size; row++) {
                long ordinal = into.values[row];
                into.values[row] = ordinal == TermOrdinals.NONE
                        ? missing
                        : ordinal < unpacked.length ? unpacked[(int) ordinal] : shifted(global.get(ordinal));
            }
        };
    }

    private long shifted(long ordinal) {
        return ordinal >= inserted ? ordinal + 1 : ordinal;
    }
}
