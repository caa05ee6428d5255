package io.cleave.engine.search.aggregation.composite;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.search.aggregation.tree.Scope;
import io.cleave.engine.search.aggregation.values.ComputedSeries;
import io.cleave.engine.search.aggregation.values.Series;
import io.cleave.engine.search.segment.Column;
import io.cleave.engine.search.segment.Rows;
import java.io.IOException;
import java.util.function.Consumer;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.util.LongsRef;
import org.jspecify.annotations.Nullable;

/**
 * One source of a composite aggregation, on one view. A <em>mark</em> is two longs that sort as a key does: where it
 * stands among the missing ones, and then its ordinal, doc value or cell.
 */
final class CompositeMarks {
    static final int WIDTH = 2;

    private static final long BEFORE_ALL = -1;
    private static final long PRESENT = 0;
    private static final long AFTER_ALL = 1;

    private final CompositeSource source;
    /** Of its mark within a whole key. */
    private final int offset;
    /** All ones in a descending source, whose values are inverted. */
    private final long direction;

    private final Series column;
    private final Consumer<Rows> rounder;
    private final Rows read;
    private Column.@Nullable Cursor cursor;
    private int first;
    private int end;

    CompositeMarks(CompositeSource source, Scope scope, int offset) throws IOException {
        this.source = source;
        this.offset = offset;
        direction = source.descending() ? -1 : 0;
        Series series = source.open(scope);
        column = series instanceof ComputedSeries computed ? computed.ordered() : series;
        rounder = source.newRounder();
        read = scope.newRows();
    }

    void open(LeafReaderContext leaf) throws IOException {
        cursor = column.open(leaf);
    }

    /** Reads the values of a batch, in which each row has its own number for a bucket. */
    void read(Rows numbered) throws IOException {
        requireNonNull(cursor).read(numbered, read);
        rounder.accept(read);
        end = 0;
    }

    /** Keeps the rows that have a value whose mark lies from that of one key to that of another. */
    void keepRowsWithin(LongsRef from, @Nullable LongsRef to, Rows numbered) {
        if (source.keepsMissing()) {
            return;
        }
        long least = from.length == 0 || from.longs[offset] != PRESENT ? Long.MIN_VALUE : from.longs[offset + 1];
        long greatest = to == null ? Long.MAX_VALUE : to.longs[offset + 1];
        int kept = 0;
        numbered.reserve(numbered.size + 1);
        for (int row = 0, last = -1; row < read.size; row++) {
            long mark = read.values[row] ^ direction;
            numbered.set(kept, read.docs[row], read.buckets[row], 0);
            int keeps = (mark >= least ? 1 : 0) & (mark <= greatest ? 1 : 0) & (read.buckets[row] != last ? 1 : 0);
            last = keeps == 1 ? read.buckets[row] : last;
            kept += keeps;
        }
        numbered.size = kept;
    }

    /** Must be called for rows in ascending order. */
    void moveTo(int row) {
        while (end < read.size && read.buckets[end] < row) {
            end++;
        }
        first = end;
        while (end < read.size && read.buckets[end] == row) {
            end++;
        }
    }

    /** The values of the row. The lack of any counts as one, if it has a bucket. */
    int count() {
        return first == end && source.keepsMissing() ? 1 : end - first;
    }

    /** Writes the mark of one of the row's values, unless that repeats the one before. */
    boolean mark(int value, long[] key) {
        if (first == end) {
            markMissing(key);
            return true;
        }
        key[offset] = PRESENT;
        key[offset + 1] = read.values[first + value] ^ direction;
        return value == 0 || read.values[first + value] != read.values[first + value - 1];
    }

    private void markMissing(long[] key) {
        key[offset] = source.missingFirst() ? BEFORE_ALL : AFTER_ALL;
        key[offset + 1] = 0;
    }

    /** Writes the first mark that does not come before a key, and says whether it is that key's own. */
    boolean markAtLeast(@Nullable Object wanted, long[] key) throws IOException {
        if (wanted == null) {
            markMissing(key);
            return true;
        }
        long least = Long.MIN_VALUE;
        long greatest = Long.MAX_VALUE;
        if (column.ordinalCount() >= 0) {
            least = 0;
            greatest = column.ordinalCount() - 1;
        } else if (source.grid() == null) {
            least = source.values().format().encode(Double.NEGATIVE_INFINITY);
            greatest = source.values().format().encode(Double.POSITIVE_INFINITY);
        }
        long low = source.descending() ? ~greatest : least;
        long high = source.descending() ? ~least : greatest;
        if (low > high || source.compare(keyOf(high), wanted) < 0) {
            key[offset] = AFTER_ALL;
            key[offset + 1] = 0;
            return false;
        }
        while (low < high) {
            long middle = low + ((high - low) >>> 1);
            if (source.compare(keyOf(middle), wanted) < 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        key[offset] = PRESENT;
        key[offset + 1] = low;
        return source.compare(keyOf(low), wanted) == 0;
    }

    @Nullable
    Object keyOf(long[] key) throws IOException {
        return key[offset] == PRESENT ? keyOf(key[offset + 1]) : null;
    }

    private Object keyOf(long mark) throws IOException {
        return source.grid() == null
                ? column.key(mark ^ direction)
                : source.grid().start(mark ^ direction);
    }
}
