package io.cleave.engine.search.aggregation.histogram;

import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.schema.mapping.Spanning;
import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.search.aggregation.tree.Aggregation;
import io.cleave.engine.search.aggregation.tree.Aggregations;
import io.cleave.engine.search.aggregation.tree.Bucket;
import io.cleave.engine.search.aggregation.tree.BucketOrder;
import io.cleave.engine.search.aggregation.tree.BucketTable;
import io.cleave.engine.search.aggregation.tree.Reduced;
import io.cleave.engine.search.aggregation.tree.ReducedBucket;
import io.cleave.engine.search.aggregation.tree.Reducing;
import io.cleave.engine.search.aggregation.tree.Scope;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.engine.search.aggregation.values.Series;
import io.cleave.engine.search.aggregation.values.SourceSeries;
import io.cleave.engine.search.aggregation.values.Values;
import io.cleave.engine.search.segment.Keys;
import io.cleave.engine.search.segment.Rows;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.util.IORunnable;
import org.jspecify.annotations.Nullable;

/** A bucket for each interval of numbers or of time. */
public final class Histogram implements Aggregation {
    private final String type;
    private final Values values;
    private final Grid grid;
    private final Aggregations children;
    private final BucketOrder order;
    private final int minCount;
    private final boolean keyed;
    private final Ends extended;
    private final Ends hard;

    private record Ends(@Nullable Number min, @Nullable Number max) {}

    public Histogram(Spec spec) {
        Options options = spec.options();
        type = spec.type();
        values = Grid.values(spec);
        grid = Grid.parse(spec, values);
        children = spec.children();
        order = BucketOrder.parse(spec, "_key", false);
        minCount = options.integer("min_doc_count", 0, 0, Integer.MAX_VALUE);
        keyed = options.flag("keyed", false);
        extended = ends(options.object("extended_bounds"));
        hard = ends(options.object("hard_bounds"));
    }

    private Ends ends(Options options) {
        Ends ends = new Ends(end(options.scalar("min")), end(options.scalar("max")));
        options.done();
        return ends;
    }

    private @Nullable Number end(@Nullable Object given) {
        return given == null ? null : values.format().parseBound(given);
    }

    /** A range counts in every cell that it touches. */
    private Stream<Long> cellsOf(Spanning.Ends range) {
        Number first = range.first() == Long.MIN_VALUE
                ? null
                : (Number) values.format().decode(range.first());
        Number last =
                range.last() == Long.MAX_VALUE ? null : (Number) values.format().decode(range.last());
        Number from = Stream.of(first, hard.min)
                .filter(Objects::nonNull)
                .max(Keys::compare)
                .orElse(null);
        Number to = Stream.of(last, hard.max)
                .filter(Objects::nonNull)
                .min(Keys::compare)
                .orElse(null);
        if (from == null || to == null) {
            throw Options.illegal("a document has an open range, so the histogram needs [hard_bounds]");
        }
        long end = grid.cellOf(to);
        List<Long> cells = LongStream.iterate(grid.cellOf(from), cell -> cell <= end, grid::next)
                .limit(Reducing.MAX_BUCKETS + 1)
                .boxed()
                .toList();
        Reducing.checkBuckets(cells.size());
        MemoryAccount.current().charge(96L * cells.size());
        return cells.stream();
    }

    private boolean withinHardBounds(long cell) {
        if (grid instanceof Grid.Dates) {
            return (hard.min == null || cell >= grid.cellOf(hard.min))
                    && (hard.max == null || cell < grid.cellOf(hard.max));
        }
        // Rounded as the bounds were, so that a cell which starts at a bound is within it.
        double start = values.format().parseBound(grid.start(cell)).doubleValue();
        return (hard.min == null || start >= hard.min.doubleValue())
                && (hard.max == null || start <= hard.max.doubleValue());
    }

    @Override
    public String typeName() {
        return type;
    }

    @Override
    public Aggregator start(Scope scope) throws IOException {
        MappedField field = values.field();
        Series column = field instanceof Spanning ranges
                ? SourceSeries.of(
                        scope,
                        field,
                        ValueFormat.WHOLE,
                        json -> ranges.rangesIn(json).stream()
                                .flatMap(this::cellsOf)
                                .toList())
                : values.open(scope);
        Consumer<Rows> rounder = field instanceof Spanning ? _ -> {} : grid.newRounder(values);
        BucketTable table = new BucketTable(scope.searchMemory());
        Aggregator inner = children.start(scope);
        Rows rows = scope.newRows();
        return new Aggregator() {
            @Override
            public Sink open(LeafReaderContext leaf) throws IOException {
                return table.weighing(leaf, column.open(leaf).then(rounder), rows, inner.open(leaf));
            }

            @Override
            public @Nullable IORunnable shortCut(LeafReaderContext leaf) throws IOException {
                return children.isEmpty() ? column.countAll(leaf, this::cellOf, table::add) : null;
            }

            private long cellOf(long value) {
                rows.clear();
                rows.add(0, 0, value);
                rounder.accept(rows);
                return rows.values[0];
            }

            @Override
            public void write(int parent, WireWriter out) throws IOException {
                long[] cells = Arrays.stream(table.within(parent))
                        .mapToLong(table::key)
                        .filter(Histogram.this::withinHardBounds)
                        .toArray();
                Reducing.checkBuckets(minCount <= 1 ? cells.length : 0);
                out.writeNumber(cells.length);
                for (long cell : cells) {
                    table.write(parent, cell, inner, out.writeNumber(cell));
                }
            }
        };
    }

    @Override
    public Result newResult() {
        return new Merged();
    }

    private final class Merged implements Result {
        private final TreeMap<Long, Bucket> buckets = new TreeMap<>();

        private Bucket bucket(long cell) {
            return buckets.computeIfAbsent(cell, _ -> new Bucket(grid.start(cell), children));
        }

        @Override
        public void merge(WireReader in) {
            for (int left = in.readIntNumber(); left > 0; left--) {
                bucket(in.readNumber()).merge(in);
            }
        }

        private void fillGaps() {
            Stream.of(extended.min, extended.max).filter(Objects::nonNull).forEach(end -> bucket(grid.cellOf(end)));
            if (!buckets.isEmpty()) {
                for (long cell = buckets.firstKey(), last = buckets.lastKey(); cell < last; cell = grid.next(cell)) {
                    bucket(cell);
                    Reducing.checkBuckets(buckets.size());
                }
            }
        }

        @Override
        public void write(WireWriter out) {
            Reducing.checkBuckets(minCount <= 1 ? buckets.size() : 0);
            out.writeNumber(buckets.size());
            buckets.forEach((cell, bucket) -> bucket.write(out.writeNumber(cell)));
        }

        @Override
        public Reduced reduce(Reducing reducing) {
            if (minCount == 0) {
                fillGaps();
            }
            return new Reduced.Several(
                    buckets.values().stream()
                            .filter(bucket -> bucket.count >= minCount)
                            .sorted(order.ofResults())
                            .map(bucket -> reducing.bucket(bucket, ReducedBucket.Label.of(bucket.key, values.format())))
                            .toList(),
                    keyed);
        }
    }
}
