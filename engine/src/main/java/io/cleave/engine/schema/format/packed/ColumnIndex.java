package io.cleave.engine.schema.format.packed;

import java.io.IOException;
import java.util.Arrays;
import org.apache.lucene.index.DocValuesSkipper;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.store.IndexOutput;
import org.apache.lucene.store.RandomAccessInput;
import org.apache.lucene.util.packed.PackedInts;
import org.apache.lucene.util.packed.PackedLongValues;

/**
 * Where each block of a column starts, and then the least and greatest number of each <em>span</em> of documents, from the shortest
 * spans to the one that holds them all. A search for a range passes over spans by those. One thread may use an instance.
 */
final class ColumnIndex extends DocValuesSkipper {
    private static final int[] SPAN_SHIFTS = {10, 14, 18, 31};
    private static final int WHOLE = SPAN_SHIFTS.length - 1;
    private static final int SPAN_BYTES = 2 * Long.BYTES;

    private final RandomAccessInput file;
    private final int documents;
    private final long[] levelStarts = new long[SPAN_SHIFTS.length];
    private final long[] least = new long[SPAN_SHIFTS.length];
    private final long[] greatest = new long[SPAN_SHIFTS.length];
    private int doc = -1;

    ColumnIndex(RandomAccessInput file, int documents) throws IOException {
        this.file = file;
        this.documents = documents;
        levelStarts[0] = (long) Long.BYTES * Math.ceilDiv(documents, NumberBlock.SIZE);
        for (int level = 1; level <= WHOLE; level++) {
            levelStarts[level] = levelStarts[level - 1] + (long) SPAN_BYTES * spans(documents, level - 1);
        }
        readSpan(WHOLE, 0);
    }

    private static int spans(int documents, int level) {
        return ((documents - 1) >>> SPAN_SHIFTS[level]) + 1;
    }

    static long startOfBlock(RandomAccessInput file, int block) throws IOException {
        return file.readLong((long) Long.BYTES * block);
    }

    private void readSpan(int level, int of) throws IOException {
        long at = levelStarts[level] + (long) SPAN_BYTES * (of >>> SPAN_SHIFTS[level]);
        least[level] = file.readLong(at);
        greatest[level] = file.readLong(at + Long.BYTES);
    }

    @Override
    public void advance(int target) throws IOException {
        doc = target < documents ? target : DocIdSetIterator.NO_MORE_DOCS;
        for (int level = 0; level < WHOLE && target < documents; level++) {
            readSpan(level, target);
        }
    }

    private boolean isInSpan() {
        return doc >= 0 && doc < documents;
    }

    @Override
    public int numLevels() {
        return WHOLE;
    }

    @Override
    public int minDocID(int level) {
        return isInSpan() ? doc >>> SPAN_SHIFTS[level] << SPAN_SHIFTS[level] : doc;
    }

    @Override
    public int maxDocID(int level) {
        return isInSpan() ? Math.min(documents - 1, doc | ((1 << SPAN_SHIFTS[level]) - 1)) : doc;
    }

    @Override
    public long minValue(int level) {
        return least[level];
    }

    @Override
    public long maxValue(int level) {
        return greatest[level];
    }

    @Override
    public int docCount(int level) {
        return maxDocID(level) - minDocID(level) + 1;
    }

    @Override
    public long minValue() {
        return least[WHOLE];
    }

    @Override
    public long maxValue() {
        return greatest[WHOLE];
    }

    @Override
    public int docCount() {
        return documents;
    }

    @Override
    public int maxValueCount() {
        return 1;
    }

    /** Is told of each block in turn. */
    static final class Builder {
        private final PackedLongValues.Builder starts = PackedLongValues.monotonicBuilder(PackedInts.COMPACT);
        private final long[][] least = new long[SPAN_SHIFTS.length][];
        private final long[][] greatest = new long[SPAN_SHIFTS.length][];

        Builder(int documents) {
            for (int level = 0; level <= WHOLE; level++) {
                least[level] = new long[spans(documents, level)];
                greatest[level] = new long[spans(documents, level)];
                Arrays.fill(least[level], Long.MAX_VALUE);
                Arrays.fill(greatest[level], Long.MIN_VALUE);
            }
        }

        void add(long start, long[] numbers, int count) {
            long firstDoc = starts.size() << NumberBlock.SHIFT;
            starts.add(start);
            var ends = Arrays.stream(numbers, 0, count).summaryStatistics();
            for (int level = 0; level <= WHOLE; level++) {
                int span = (int) (firstDoc >>> SPAN_SHIFTS[level]);
                least[level][span] = Math.min(least[level][span], ends.getMin());
                greatest[level][span] = Math.max(greatest[level][span], ends.getMax());
            }
        }

        void write(IndexOutput out) throws IOException {
            for (PackedLongValues.Iterator each = starts.build().iterator(); each.hasNext(); ) {
                out.writeLong(each.next());
            }
            for (int level = 0; level <= WHOLE; level++) {
                for (int span = 0; span < least[level].length; span++) {
                    out.writeLong(least[level][span]);
                    out.writeLong(greatest[level][span]);
                }
            }
        }
    }
}
