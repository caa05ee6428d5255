package io.cleave.engine.search.aggregation.metric;

import io.cleave.engine.search.segment.Rows;
import io.cleave.engine.search.segment.SearchMemory;
import java.util.Arrays;

/** Collects values and hands them on a bucket at a time, so that each bucket's sketch is in the processor's cache for many of them. */
final class BucketRuns {
    private static final int HELD = 16_384;

    @FunctionalInterface
    interface Taker {
        void take(int bucket, long[] values, int from, int to);
    }

    private final SearchMemory memory;
    private final Taker taker;
    private int[] buckets = {};
    private long[] values = {};
    private long[] grouped = {};
    private int[] ends = {};
    private int size;

    BucketRuns(SearchMemory memory, Taker taker) {
        this.memory = memory;
        this.taker = taker;
    }

    void add(Rows rows) {
        int greatest = 0;
        int others = 0;
        for (int row = 0; row < rows.size; row++) {
            greatest = Math.max(greatest, rows.buckets[row]);
            others |= rows.buckets[row] ^ rows.buckets[0];
        }
        if (others == 0 || greatest >= HELD / 4) {
            // They are one run already, or so many buckets would have short runs anyway.
            for (int from = 0, to; from < rows.size; from = to) {
                for (to = others == 0 ? rows.size : from + 1;
                        to < rows.size && rows.buckets[to] == rows.buckets[from]; ) {
                    to++;
                }
                taker.take(rows.buckets[from], rows.values, from, to);
            }
            return;
        }
        buckets = memory.grow(buckets, size + rows.size);
        values = memory.grow(values, size + rows.size);
        ends = memory.grow(ends, greatest + 2);
        System.arraycopy(rows.buckets, 0, buckets, size, rows.size);
        System.arraycopy(rows.values, 0, values, size, rows.size);
        size += rows.size;
        if (size >= HELD) {
            flush();
        }
    }

    /** A counting sort. */
    void flush() {
        if (size == 0) {
            return;
        }
        grouped = memory.grow(grouped, size);
        Arrays.fill(ends, 0);
        for (int i = 0; i < size; i++) {
            ends[buckets[i] + 1]++;
        }
        for (int bucket = 1; bucket < ends.length; bucket++) {
            ends[bucket] += ends[bucket - 1];
        }
        for (int i = 0; i < size; i++) {
            grouped[ends[buckets[i]]++] = values[i];
        }
        size = 0;
        for (int bucket = 0, from = 0; bucket < ends.length; from = ends[bucket++]) {
            if (from < ends[bucket]) {
                taker.take(bucket, grouped, from, ends[bucket]);
            }
        }
    }
}
