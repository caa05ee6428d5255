package io.cleave.engine.search.segment;

/**
 * A batch of one segment's documents, each with the bucket that it falls in and perhaps a value. Documents ascend, and
 * one that is in several buckets, or has several values, has several rows, all in the same batch.
 */
public final class Rows {
    public static final int BATCH = 256;

    public int[] docs = new int[BATCH];
    public int[] buckets = new int[BATCH];
    public long[] values = new long[BATCH];
    public int size;
    /** False if a document may have several rows. */
    public boolean distinct = true;

    private final SearchMemory searchMemory;

    public Rows(SearchMemory searchMemory) {
        this.searchMemory = searchMemory;
        searchMemory.charge(16L * BATCH);
    }

    public void clear() {
        size = 0;
        distinct = true;
    }

    public void add(int doc, int bucket, long value) {
        reserve(size + 1);
        distinct &= size == 0 || docs[size - 1] != doc;
        set(size++, doc, bucket, value);
    }

    /** Fills a row for which there is room. The caller keeps {@link #size} and {@link #distinct} true. */
    public void set(int row, int doc, int bucket, long value) {
        docs[row] = doc;
        buckets[row] = bucket;
        values[row] = value;
    }

    public void reserve(int rows) {
        if (rows > docs.length) {
            docs = searchMemory.grow(docs, rows);
            buckets = searchMemory.grow(buckets, docs.length);
            values = searchMemory.grow(values, docs.length);
        }
    }

    /** The end of the rows that have the document and the bucket of this one. */
    public int endOfRun(int first) {
        int end = first + 1;
        while (end < size && docs[end] == docs[first] && buckets[end] == buckets[first]) {
            end++;
        }
        return end;
    }
}
