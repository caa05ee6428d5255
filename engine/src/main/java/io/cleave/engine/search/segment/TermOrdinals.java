package io.cleave.engine.search.segment;

import java.io.IOException;
import java.util.Arrays;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.SortedSetDocValues;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.util.Accountable;
import org.apache.lucene.util.ArrayUtil;
import org.apache.lucene.util.IntsRefBuilder;
import org.jspecify.annotations.Nullable;

/** The ordinals of each document's terms within one segment, in arrays. */
final class TermOrdinals implements Accountable {
    /** The value of a row whose document has no term. */
    static final int NONE = -1;

    /** For each document an ordinal, or {@link #NONE}, or below that, the complement of a place in {@link #several}. */
    private final int[] codes;
    /** Runs of a count and that many ordinals, from the second place on. */
    private final int[] several;

    private TermOrdinals(int[] codes, int[] several) {
        this.codes = codes;
        this.several = several;
    }

    /** Reads a segment's own ordinals. Only with {@code keepsMissing} does a document without a term have a row. */
    static Column.Cursor open(LeafReader segment, String field, boolean keepsMissing) throws IOException {
        SortedSetDocValues values = DocValues.getSortedSet(segment, field);
        DecodedValues<TermOrdinals> quick = new DecodedValues<>(
                segment, field, TermOrdinals.class, segment.maxDoc() / 2, () -> decode(segment, field));
        IntsRefBuilder scratch = new IntsRefBuilder();
        return (rows, into) -> {
            into.clear();
            TermOrdinals decoded = quick.orCount(rows.size);
            if (decoded != null) {
                decoded.read(rows, into, keepsMissing ? NONE : 0, scratch);
                return;
            }
            for (int row = 0; row < rows.size; row++) {
                if (values.advanceExact(rows.docs[row])) {
                    for (int left = values.docValueCount(); left > 0; left--) {
                        into.add(rows.docs[row], rows.buckets[row], values.nextOrd());
                    }
                } else if (keepsMissing) {
                    into.add(rows.docs[row], rows.buckets[row], NONE);
                }
            }
        };
    }

    private static @Nullable TermOrdinals decode(LeafReader segment, String field) throws IOException {
        int room = DecodedValues.LARGEST_BYTES / Integer.BYTES - segment.maxDoc();
        if (room <= 0) {
            return null;
        }
        SortedSetDocValues values = DocValues.getSortedSet(segment, field);
        int[] codes = new int[segment.maxDoc()];
        Arrays.fill(codes, NONE);
        int[] several = new int[1];
        int used = 1;
        for (int doc; (doc = values.nextDoc()) != DocIdSetIterator.NO_MORE_DOCS; ) {
            int count = values.docValueCount();
            if (count == 1) {
                codes[doc] = (int) values.nextOrd();
                continue;
            }
            if (used + count >= room) {
                return null;
            }
            several = ArrayUtil.grow(several, used + 1 + count);
            codes[doc] = ~used;
            several[used++] = count;
            for (int left = count; left > 0; left--) {
                several[used++] = (int) values.nextOrd();
            }
        }
        return new TermOrdinals(codes, Arrays.copyOf(several, used));
    }

    private void read(Rows rows, Rows into, int lowestKept, IntsRefBuilder scratch) {
        scratch.growNoCopy(rows.size);
        int[] read = scratch.ints();
        // In a loop of its own, where the processor can wait for many places in memory at once.
        for (int row = 0; row < rows.size; row++) {
            read[row] = codes[rows.docs[row]];
        }
        into.reserve(rows.size);
        into.distinct = rows.distinct;
        int size = 0;
        for (int row = 0; row < rows.size; row++) {
            int code = read[row];
            if (code >= NONE) {
                // Always written, and then kept or not, which spares a branch that no processor could predict.
                into.set(size, rows.docs[row], rows.buckets[row], code);
                size += (lowestKept - 1 - code) >>> 31;
            } else {
                int count = several[~code];
                into.reserve(size + count + rows.size - row);
                into.distinct = false;
                for (int next = 1; next <= count; next++) {
                    into.set(size++, rows.docs[row], rows.buckets[row], several[~code + next]);
                }
            }
        }
        into.size = size;
    }

    @Override
    public long ramBytesUsed() {
        return Integer.BYTES * ((long) codes.length + several.length);
    }
}
