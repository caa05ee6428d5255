package io.cleave.node.segment;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;

/** The memory that one search may take for its buckets and hits, out of what all searches on the node share. */
public final class Budget implements AutoCloseable {
    /** Most searches need less than this, and so never touch the shared counter. */
    private static final long FREE_BYTES = 256 << 10;

    private final AtomicLong available;
    private long used;
    private long taken;

    public Budget(AtomicLong available) {
        this.available = available;
    }

    public void charge(long bytes) {
        used += bytes;
        if (used > taken + FREE_BYTES) {
            long more = used - taken;
            taken += more;
            if (available.addAndGet(-more) < 0) {
                throw new CleaveException(
                        ErrorCode.CIRCUIT_BREAKING,
                        "Data too large: this search needs more than %d bytes, and the searches on a node may use a quarter of its heap together"
                                .formatted(used));
            }
        }
    }

    public long[] grow(long[] array, int size) {
        return size <= array.length ? array : Arrays.copyOf(array, enlarged(array.length, size, Long.BYTES));
    }

    public double[] grow(double[] array, int size) {
        return size <= array.length ? array : Arrays.copyOf(array, enlarged(array.length, size, Double.BYTES));
    }

    public int[] grow(int[] array, int size) {
        return size <= array.length ? array : Arrays.copyOf(array, enlarged(array.length, size, Integer.BYTES));
    }

    private int enlarged(int length, int size, int width) {
        int larger = Math.max(size, length + length / 2 + 8);
        charge((long) (larger - length) * width);
        return larger;
    }

    @Override
    public void close() {
        if (taken > 0) {
            available.addAndGet(taken);
        }
        taken = 0;
    }
}
