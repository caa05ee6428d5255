package io.cleave.engine.search.aggregation.metric;

import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.util.Arrays;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.lucene.util.NumericUtils;
import org.jspecify.annotations.Nullable;

/**
 * Counts numbers in <em>cells</em>. A cell holds the numbers that share their first bits, and there are as many of those
 * bits as leave the cells within a limit. So each distinct number has its own cell while they are few, and the state
 * does not depend on the order of the numbers, or on which node had which.
 */
final class ValueCells implements Distribution {
    /** The offsets within a slot. The ends are doubles as longs that sort alike. */
    private static final int COUNT = 0;

    private static final int LEAST = 1;
    private static final int GREATEST = 2;
    private static final int WIDTH = 3;

    private static final int SAMPLE = 2000;

    private final int limit;

    /** Open addressing. A slot is free if its count is zero. */
    private long[] slots = new long[4 * WIDTH];

    private int mask = 3;
    private int cells;
    private int droppedBits;
    private @Nullable Sorted sorted;

    ValueCells(int limit) {
        this.limit = limit;
    }

    @Override
    public void add(double value) {
        long sortable = NumericUtils.doubleToSortableLong(value);
        add(1, sortable, sortable);
    }

    private void add(long count, long least, long greatest) {
        sorted = null;
        int at = slotOf(least);
        if (slots[at + COUNT] > 0) {
            slots[at + COUNT] += count;
            slots[at + LEAST] = Math.min(slots[at + LEAST], least);
            slots[at + GREATEST] = Math.max(slots[at + GREATEST], greatest);
            return;
        }
        slots[at + COUNT] = count;
        slots[at + LEAST] = least;
        slots[at + GREATEST] = greatest;
        if (++cells > limit) {
            // Whole numbers start with many bits to spare. Later, one more is nearly always what it takes.
            rebuild(mask + 1, droppedBits == 0 ? bitsToDrop() : droppedBits + 1);
        } else if (cells > mask / 2) {
            rebuild(2 * (mask + 1), droppedBits);
        }
    }

    private int slotOf(long value) {
        long cell = value >> droppedBits;
        int slot = (int) ((cell * 0x9E3779B97F4A7C15L) >>> Long.numberOfLeadingZeros(mask));
        while (slots[slot * WIDTH + COUNT] > 0 && slots[slot * WIDTH + LEAST] >> droppedBits != cell) {
            slot = (slot + 1) & mask;
        }
        return slot * WIDTH;
    }

    /** Two neighbours become one cell once every bit in which they differ is dropped. */
    private int bitsToDrop() {
        long[] starts = starts();
        int bits = Long.SIZE - 1;
        for (int i = 1; i < starts.length; i++) {
            bits = Math.min(bits, Long.SIZE - Long.numberOfLeadingZeros(starts[i - 1] ^ starts[i]));
        }
        return bits;
    }

    private long[] starts() {
        long[] starts = new long[cells];
        for (int at = 0, next = 0; at < slots.length; at += WIDTH) {
            if (slots[at + COUNT] > 0) {
                starts[next++] = slots[at + LEAST];
            }
        }
        Arrays.sort(starts);
        return starts;
    }

    private void rebuild(int size, int bits) {
        long[] old = slots;
        slots = new long[size * WIDTH];
        mask = size - 1;
        cells = 0;
        droppedBits = bits;
        for (int at = 0; at < old.length; at += WIDTH) {
            if (old[at + COUNT] > 0) {
                add(old[at + COUNT], old[at + LEAST], old[at + GREATEST]);
            }
        }
    }

    /** With room for the sorted form. */
    @Override
    public long bytes() {
        return (long) Long.BYTES * slots.length + 2L * Long.BYTES * mask;
    }

    @Override
    public void write(WireWriter out) {
        out.writeNumber(droppedBits).writeNumber(cells);
        for (int at = 0; at < slots.length; at += WIDTH) {
            if (slots[at + COUNT] > 0) {
                out.writeNumber(slots[at + COUNT])
                        .writeLong(slots[at + LEAST])
                        .writeNumber(slots[at + GREATEST] - slots[at + LEAST]);
            }
        }
    }

    @Override
    public void read(WireReader in) {
        int bits = Math.max(droppedBits, in.readIntNumber());
        int count = in.readIntNumber();
        // Cells come in the order of their slots, which would crowd a table that has to grow meanwhile.
        int size = Math.max(mask + 1, Integer.highestOneBit(2 * (cells + count) + 1) * 2);
        if (bits > droppedBits || size > mask + 1) {
            rebuild(size, bits);
        }
        for (int left = count; left > 0; left--) {
            long numbers = in.readNumber();
            long least = in.readLong();
            add(numbers, least, least + in.readNumber());
        }
    }

    /** The cells in order. The numbers of one are taken to lie evenly between its ends. */
    private final class Sorted {
        private final int[] places =
                Arrays.stream(starts()).mapToInt(ValueCells.this::slotOf).toArray();

        /** How many numbers lie before each cell, and last, how many there are. */
        private final long[] before = new long[places.length + 1];

        Sorted() {
            for (int i = 0; i < places.length; i++) {
                before[i + 1] = before[i] + slots[places[i] + COUNT];
            }
        }

        long total() {
            return before[places.length];
        }

        double end(int cell, int which) {
            return NumericUtils.sortableLongToDouble(slots[places[cell] + which]);
        }

        double numberAt(long rank) {
            int found = Arrays.binarySearch(before, rank);
            int cell = found >= 0 ? found : -2 - found;
            long steps = before[cell + 1] - before[cell] - 1;
            return between(
                    end(cell, LEAST), end(cell, GREATEST), steps == 0 ? 0 : (double) (rank - before[cell]) / steps);
        }

        double countUpTo(double value) {
            int cell = 0;
            for (int high = places.length; cell < high; ) {
                int middle = (cell + high) >>> 1;
                if (end(middle, GREATEST) <= value) {
                    cell = middle + 1;
                } else {
                    high = middle;
                }
            }
            return cell == places.length || value < end(cell, LEAST)
                    ? (double) before[cell]
                    : before[cell]
                            + 1
                            + (before[cell + 1] - before[cell] - 1)
                                    * (value - end(cell, LEAST))
                                    / (end(cell, GREATEST) - end(cell, LEAST));
        }
    }

    private static double between(double from, double to, double share) {
        return share == 0 || from == to ? from : share == 1 ? to : from + share * (to - from);
    }

    private Sorted sorted() {
        sorted = sorted == null ? new Sorted() : sorted;
        return sorted;
    }

    @Override
    public double at(double percent) {
        if (cells == 0) {
            return Double.NaN;
        }
        Sorted all = sorted();
        double rank = percent / 100 * (all.total() - 1);
        return between(all.numberAt((long) rank), all.numberAt(Math.min(all.total() - 1, (long) rank + 1)), rank % 1);
    }

    @Override
    public double rankOf(double value) {
        return 100 * sorted().countUpTo(value) / sorted().total();
    }

    /** The numbers if they are few, and otherwise evenly spaced percentiles. */
    DoubleStream sample() {
        Sorted all = sorted();
        return all.total() <= SAMPLE
                ? LongStream.range(0, all.total()).mapToDouble(all::numberAt)
                : IntStream.range(0, SAMPLE).mapToDouble(i -> at(100.0 * i / (SAMPLE - 1)));
    }
}
