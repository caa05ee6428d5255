package io.cleave.engine.search.aggregation.metric;

import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.util.function.IntPredicate;
import org.apache.lucene.util.NumericUtils;

/** The cells of {@link ValueCells} in order. The numbers of one are taken to lie evenly between its ends. */
final class SortedCells {
    static final SortedCells NONE = new SortedCells(0, 0);

    /** The offsets within a cell. The first is the count of the numbers up to its end. */
    private static final int THROUGH = 0;

    private static final int LEAST = 1;
    private static final int GREATEST = 2;
    private static final int WIDTH = 3;

    private final int droppedBits;
    private final long[] cells;
    private int size;

    SortedCells(int droppedBits, int capacity) {
        this.droppedBits = droppedBits;
        cells = new long[capacity * WIDTH];
    }

    /** Adds numbers whose least is not below any least so far. The ends are doubles as longs that sort alike. */
    void append(long count, long least, long greatest) {
        long through = total() + count;
        if (size == 0 || least >> droppedBits != at(size - 1, LEAST) >> droppedBits) {
            cells[size * WIDTH + LEAST] = least;
            cells[size++ * WIDTH + GREATEST] = greatest;
        }
        cells[(size - 1) * WIDTH + THROUGH] = through;
        cells[(size - 1) * WIDTH + GREATEST] = Math.max(at(size - 1, GREATEST), greatest);
    }

    private long at(int cell, int offset) {
        return cells[cell * WIDTH + offset];
    }

    private long before(int cell) {
        return cell == 0 ? 0 : at(cell - 1, THROUGH);
    }

    private long count(int cell) {
        return at(cell, THROUGH) - before(cell);
    }

    private double end(int cell, int which) {
        return NumericUtils.sortableLongToDouble(at(cell, which));
    }

    int droppedBits() {
        return droppedBits;
    }

    long total() {
        return before(size);
    }

    long bytes() {
        return (long) Long.BYTES * cells.length;
    }

    /** The numbers of both, in the finest cells of which there are at most {@code limit}. */
    SortedCells plus(SortedCells other, int limit) {
        SortedCells sum = size == 0 ? other : join(other, Math.max(droppedBits, other.droppedBits));
        while (sum.size > limit) {
            sum = sum.join(NONE, sum.bitsThatJoinTwo());
        }
        return sum;
    }

    private SortedCells join(SortedCells other, int bits) {
        SortedCells sum = new SortedCells(bits, size + other.size);
        for (int own = 0, others = 0; own < size || others < other.size; ) {
            boolean isOwn = others == other.size || (own < size && at(own, LEAST) <= other.at(others, LEAST));
            SortedCells from = isOwn ? this : other;
            int cell = isOwn ? own++ : others++;
            sum.append(from.count(cell), from.at(cell, LEAST), from.at(cell, GREATEST));
        }
        return sum;
    }

    /** Two neighbours become one cell once every bit in which they differ is dropped. */
    private int bitsThatJoinTwo() {
        int bits = Long.SIZE - 1;
        for (int cell = 1; cell < size; cell++) {
            bits = Math.min(bits, Long.SIZE - Long.numberOfLeadingZeros(at(cell - 1, LEAST) ^ at(cell, LEAST)));
        }
        return bits;
    }

    void write(WireWriter out) {
        out.writeNumber(droppedBits).writeNumber(size);
        for (int cell = 0; cell < size; cell++) {
            out.writeNumber(count(cell)).writeLong(at(cell, LEAST)).writeNumber(at(cell, GREATEST) - at(cell, LEAST));
        }
    }

    static SortedCells read(WireReader in) {
        int droppedBits = in.readIntNumber();
        int size = in.readIntNumber();
        SortedCells read = new SortedCells(droppedBits, size);
        for (int left = size; left > 0; left--) {
            long count = in.readNumber();
            long least = in.readLong();
            read.append(count, least, least + in.readNumber());
        }
        return read;
    }

    /** The first cell that passes a test which all later ones pass too, or else the number of cells. */
    private int first(IntPredicate test) {
        int low = 0;
        for (int high = size; low < high; ) {
            int middle = (low + high) >>> 1;
            if (test.test(middle)) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }

    double numberAt(long rank) {
        int cell = first(tried -> at(tried, THROUGH) > rank);
        long steps = count(cell) - 1;
        return between(end(cell, LEAST), end(cell, GREATEST), steps == 0 ? 0 : (double) (rank - before(cell)) / steps);
    }

    double countUpTo(double value) {
        int cell = first(tried -> end(tried, GREATEST) > value);
        return cell == size || value < end(cell, LEAST)
                ? (double) before(cell)
                : before(cell)
                        + 1
                        + (count(cell) - 1) * (value - end(cell, LEAST)) / (end(cell, GREATEST) - end(cell, LEAST));
    }

    static double between(double from, double to, double share) {
        return share == 0 || from == to ? from : share == 1 ? to : from + share * (to - from);
    }
}
