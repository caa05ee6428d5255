package io.cleave.engine.search.aggregation.composite;

import io.cleave.engine.search.aggregation.tree.Aggregation;
import io.cleave.engine.search.aggregation.tree.BucketTable;
import io.cleave.engine.search.aggregation.tree.Scope;
import io.cleave.engine.search.segment.Keys;
import io.cleave.engine.search.segment.Rows;
import io.cleave.engine.support.wire.WireWriter;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.util.LongsRef;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the first keys of a composite aggregation, for each parent bucket. The last of a full page only moves forward, so
 * a key that drops out never returns.
 *
 * <p>Here a key is the {@linkplain CompositeMarks marks} of its parts, one after another.
 */
final class CompositePages implements Aggregation.Aggregator {
    private static final class Page {
        final Map<LongsRef, Long> numbers = new HashMap<>();
        final PriorityQueue<LongsRef> lastFirst = new PriorityQueue<>(Comparator.reverseOrder());
    }

    private final Scope scope;
    private final CompositeMarks[] sources;
    private final int size;
    private final Aggregation.Aggregator inner;
    private final BucketTable table;
    private final Map<Integer, Page> pages = new HashMap<>();
    private final Rows numbered;
    private final Rows keyed;
    private final LongsRef key;
    /** No key below this one is wanted. */
    private final LongsRef start;

    private long keysSeen;

    CompositePages(
            Scope scope,
            List<CompositeSource> parts,
            @Nullable List<@Nullable Object> after,
            int size,
            Aggregation.Aggregator inner)
            throws IOException {
        this.scope = scope;
        this.size = size;
        this.inner = inner;
        sources = new CompositeMarks[parts.size()];
        for (int part = 0; part < sources.length; part++) {
            sources[part] = new CompositeMarks(parts.get(part), scope, part * CompositeMarks.WIDTH);
        }
        table = new BucketTable(scope.searchMemory());
        numbered = scope.newRows();
        keyed = scope.newRows();
        int length = sources.length * CompositeMarks.WIDTH;
        key = new LongsRef(new long[length], 0, length);
        start = after == null ? new LongsRef() : firstAfter(after);
    }

    /** A shorter key comes before all that start with it, and a longer one just after the key that it starts with. */
    private LongsRef firstAfter(List<@Nullable Object> after) throws IOException {
        long[] marks = new long[key.length + 1];
        for (int part = 0; part < sources.length; part++) {
            if (!sources[part].markAtLeast(after.get(part), marks)) {
                return new LongsRef(marks, 0, (part + 1) * CompositeMarks.WIDTH);
            }
        }
        return new LongsRef(marks, 0, marks.length);
    }

    @Override
    public Aggregation.Sink open(LeafReaderContext leaf) throws IOException {
        for (CompositeMarks source : sources) {
            source.open(leaf);
        }
        return table.weighing(leaf, this::readKeys, keyed, inner.open(leaf));
    }

    private void readKeys(Rows matches, Rows into) throws IOException {
        numbered.reserve(matches.size);
        int otherParents = 0;
        for (int row = 0; row < matches.size; row++) {
            numbered.set(row, matches.docs[row], row, 0);
            otherParents |= matches.buckets[row] ^ matches.buckets[0];
        }
        numbered.size = matches.size;
        numbered.distinct = matches.distinct;
        sources[0].read(numbered);
        // Most matches lie outside the page, and their first value shows it.
        Page page = otherParents == 0 ? pages.get(matches.buckets[0]) : null;
        sources[0].keepRowsWithin(
                start, page != null && page.lastFirst.size() == size ? page.lastFirst.element() : null, numbered);
        for (int part = 1; part < sources.length; part++) {
            sources[part].read(numbered);
        }
        into.clear();
        for (int kept = 0; kept < numbered.size; kept++) {
            int row = numbered.buckets[kept];
            if (page == null || otherParents != 0) {
                page = pages.computeIfAbsent(matches.buckets[row], _ -> new Page());
            }
            for (CompositeMarks source : sources) {
                source.moveTo(row);
            }
            combine(0, page, matches.docs[row], matches.buckets[row]);
        }
    }

    private void combine(int part, Page page, int doc, int parent) {
        if (part == sources.length) {
            offer(page, doc, parent);
            return;
        }
        CompositeMarks source = sources[part];
        if (part < sources.length - 1 && source.count() > 1) {
            scope.searcher().checkpoint();
        }
        for (int value = 0; value < source.count(); value++) {
            if (source.mark(value, key.longs)) {
                combine(part + 1, page, doc, parent);
            }
        }
    }

    private void offer(Page page, int doc, int parent) {
        boolean full = page.lastFirst.size() == size;
        if ((full && key.compareTo(page.lastFirst.element()) > 0) || key.compareTo(start) < 0) {
            return;
        }
        Long number = page.numbers.get(key);
        if (number == null) {
            number = keysSeen++;
            LongsRef kept = LongsRef.deepCopyOf(key);
            page.numbers.put(kept, number);
            page.lastFirst.add(kept);
            if (full) {
                page.numbers.remove(page.lastFirst.remove());
            } else {
                scope.searchMemory().charge(128 + (long) Long.BYTES * key.length);
            }
        }
        keyed.add(doc, parent, number);
    }

    @Override
    public void write(int parent, WireWriter out) throws IOException {
        Map<LongsRef, Long> numbers = pages.getOrDefault(parent, new Page()).numbers;
        out.writeNumber(numbers.size());
        for (Map.Entry<LongsRef, Long> entry : numbers.entrySet()) {
            for (CompositeMarks source : sources) {
                Keys.write(out, source.keyOf(entry.getKey().longs));
            }
            table.write(parent, entry.getValue(), inner, out);
        }
    }
}
