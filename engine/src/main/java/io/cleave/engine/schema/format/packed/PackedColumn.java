package io.cleave.engine.schema.format.packed;

import java.io.IOException;
import org.apache.lucene.index.NumericDocValues;
import org.apache.lucene.store.IndexInput;
import org.apache.lucene.store.RandomAccessInput;
import org.apache.lucene.util.FixedBitSet;

/** Reads a column in which every document has a number, unpacking a block when one of its numbers is wanted. */
final class PackedColumn extends NumericDocValues {
    private final IndexInput data;
    private final RandomAccessInput index;
    private final int documents;
    private final NumberBlock reader = new NumberBlock();
    private long[] numbers = {};
    private int block = -1;
    private int doc = -1;

    PackedColumn(IndexInput data, RandomAccessInput index, int documents) {
        this.data = data;
        this.index = index;
        this.documents = documents;
    }

    @Override
    public long longValue() throws IOException {
        return blockOf(doc)[doc & (NumberBlock.SIZE - 1)];
    }

    private long[] blockOf(int wanted) throws IOException {
        if (wanted >>> NumberBlock.SHIFT != block) {
            unpack(wanted >>> NumberBlock.SHIFT);
        }
        return numbers;
    }

    private void unpack(int wanted) throws IOException {
        numbers = block < 0 ? new long[NumberBlock.SIZE] : numbers;
        data.seek(ColumnIndex.startOfBlock(index, wanted));
        reader.read(data, numbers, Math.min(NumberBlock.SIZE, documents - (wanted << NumberBlock.SHIFT)));
        block = wanted;
    }

    @Override
    public void rangeIntoBitSet(int from, int to, long least, long greatest, FixedBitSet matches, int offset)
            throws IOException {
        long[] words = matches.getBits();
        for (int next = from, end = Math.min(to, documents); next < end; ) {
            long[] unpacked = blockOf(next);
            for (int last = Math.min(end - 1, next | (NumberBlock.SIZE - 1)); next <= last; next++) {
                long number = unpacked[next & (NumberBlock.SIZE - 1)];
                words[(next - offset) >>> 6] |= (number >= least && number <= greatest ? 1L : 0) << (next - offset);
            }
        }
    }

    @Override
    public boolean advanceExact(int target) {
        doc = target;
        return true;
    }

    @Override
    public int docID() {
        return doc;
    }

    @Override
    public int nextDoc() {
        return advance(doc + 1);
    }

    @Override
    public int advance(int target) {
        doc = target < documents ? target : NO_MORE_DOCS;
        return doc;
    }

    @Override
    public int docIDRunEnd() {
        return documents;
    }

    @Override
    public void intoBitSet(int upTo, FixedBitSet bits, int offset) {
        if (doc < upTo) {
            bits.set(doc - offset, Math.min(upTo, documents) - offset);
            advance(upTo);
        }
    }

    @Override
    public long cost() {
        return documents;
    }
}
