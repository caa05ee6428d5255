package io.cleave.engine.search.segment;

import io.cleave.engine.support.memory.MemoryAccount;
import java.util.Arrays;

/** Charges the many small allocations of one search, on one thread, to its account in a few larger ones. */
public final class SearchMemory {
    private static final long STEP = 16 << 10;

    private final MemoryAccount account = MemoryAccount.current();
    private long uncharged;

    public void charge(long bytes) {
        uncharged += bytes;
        if (uncharged > STEP) {
            account.charge(uncharged);
            uncharged = 0;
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
}
