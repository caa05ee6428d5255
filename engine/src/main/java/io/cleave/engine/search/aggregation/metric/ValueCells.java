package io.cleave.engine.search.aggregation.metric;

import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.util.Arrays;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.lucene.util.NumericUtils;

/**
 * Counts numbers in <em>cells</em>. A cell holds the numbers that share their first bits, and there are as many of those
 * bits as leave the cells within a limit. So each distinct number has its own cell while they are few, and the state
 * does not depend on the order of the numbers, or on which node had which.
 *
 * <p>New numbers go into a hash table, which is emptied into {@link SortedCells} when it is full or is read.
 */
final class ValueCells implements Distribution {
    /** The offsets within a slot. The ends are doubles as longs that sort alike. */
    private static final int COUNT = 0;

    private static final int LEAST = 1;
    private static final int GREATEST = 2;
    private static final int WIDTH = 3;
    private static final int FEWEST_SLOTS = 4;
    private static final int SAMPLE = 2000;
    private static final long[] NO_SLOTS = {};

    private final int limit;
    private SortedCells sorted = SortedCells.NONE;
    private int droppedBits;

    /** Open addressing. A slot is free if its count is zero. */
    private long[] slots = NO_SLOTS;

    private int mask = -1;
    private int filled;

    ValueCells(int limit) {
        this.limit = limit;
    }

    @Override
    public void add(double value) {
        if (2 * filled > mask) {
            makeRoom();
        }
        long sortable = NumericUtils.doubleToSortableLong(value);
        int at = slotOf(sortable);
        if (slots[at + COUNT]++ > 0) {
            slots[at + LEAST] = Math.min(slots[at + LEAST], sortable);
            slots[at + GREATEST] = Math.max(slots[at + GREATEST], sortable);
        } else {
            slots[at + LEAST] = sortable;
            slots[at + GREATEST] = sortable;
            filled++;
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

    private void makeRoom() {
        long[] old = slots;
        if (filled > limit) {
            drain();
            Arrays.fill(slots, 0);
            return;
        }
        mask = Math.max(FEWEST_SLOTS, 2 * (mask + 1)) - 1;
        slots = new long[(mask + 1) * WIDTH];
        for (int at = 0; at < old.length; at += WIDTH) {
            if (old[at + COUNT] > 0) {
                System.arraycopy(old, at, slots, slotOf(old[at + LEAST]), WIDTH);
            }
        }
    }

    /** The slots must be emptied afterwards. */
    private void drain() {
        long[] starts = new long[filled];
        for (int at = 0, next = 0; next < filled; at += WIDTH) {
            if (slots[at + COUNT] > 0) {
                starts[next++] = slots[at + LEAST];
            }
        }
        Arrays.sort(starts);
        SortedCells added = new SortedCells(droppedBits, filled);
        for (long start : starts) {
            int at = slotOf(start);
            added.append(slots[at + COUNT], start, slots[at + GREATEST]);
        }
        filled = 0;
        take(added);
    }

    private void take(SortedCells more) {
        sorted = sorted.plus(more, limit);
        droppedBits = sorted.droppedBits();
    }

    private SortedCells all() {
        if (filled > 0) {
            drain();
            slots = NO_SLOTS;
            mask = -1;
        }
        return sorted;
    }

    /** With room for the sorted form of what the slots hold. */
    @Override
    public long bytes() {
        return (long) Long.BYTES * (slots.length + (long) WIDTH * filled) + sorted.bytes();
    }

    @Override
    public void write(WireWriter out) {
        all().write(out);
    }

    @Override
    public void read(WireReader in) {
        var _ = all();
        take(SortedCells.read(in));
    }

    @Override
    public double at(double percent) {
        SortedCells all = all();
        if (all.total() == 0) {
            return Double.NaN;
        }
        double rank = percent / 100 * (all.total() - 1);
        return SortedCells.between(
                all.numberAt((long) rank), all.numberAt(Math.min(all.total() - 1, (long) rank + 1)), rank % 1);
    }

    @Override
    public double rankOf(double value) {
        return 100 * all().countUpTo(value) / all().total();
    }

    /** The numbers if they are few, and otherwise evenly spaced percentiles. */
    DoubleStream sample() {
        SortedCells all = all();
        return all.total() <= SAMPLE
                ? LongStream.range(0, all.total()).mapToDouble(all::numberAt)
                : IntStream.range(0, SAMPLE).mapToDouble(i -> at(100.0 * i / (SAMPLE - 1)));
    }
}
