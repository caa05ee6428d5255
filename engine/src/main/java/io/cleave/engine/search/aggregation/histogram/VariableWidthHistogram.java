package io.cleave.engine.search.aggregation.histogram;

import io.cleave.engine.search.aggregation.metric.Moments;
import io.cleave.engine.search.aggregation.tree.Aggregation;
import io.cleave.engine.search.aggregation.tree.Aggregations;
import io.cleave.engine.search.aggregation.tree.Bucket;
import io.cleave.engine.search.aggregation.tree.BucketTable;
import io.cleave.engine.search.aggregation.tree.Figures;
import io.cleave.engine.search.aggregation.tree.PerBucket;
import io.cleave.engine.search.aggregation.tree.Reduced;
import io.cleave.engine.search.aggregation.tree.ReducedBucket;
import io.cleave.engine.search.aggregation.tree.Reducing;
import io.cleave.engine.search.aggregation.tree.Scope;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.engine.search.aggregation.values.Series;
import io.cleave.engine.search.aggregation.values.Values;
import io.cleave.engine.search.segment.Rows;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.util.NumericUtils;

/**
 * Buckets around the clusters of some numbers.
 *
 * <p>Numbers are counted in <em>cells</em> that share their first bits, as few as leave the cells within a limit. That
 * does not depend on which node had which number. The coordinator then joins the nearest cells, pair by pair.
 */
public final class VariableWidthHistogram implements Aggregation {
    private static final int MAX_CELLS = 4096;
    private static final int MAX_BUCKETS = 1000;

    private final Values values;
    private final Aggregations children;
    private final int target;

    /** Keeps the number of cells within the limit. */
    private static final class Resolution {
        private Set<Long> cells = new HashSet<>();
        private int droppedBits;

        long cellOf(long value) {
            return value >> droppedBits << droppedBits;
        }

        long include(long value) {
            cells.add(cellOf(value));
            while (cells.size() > MAX_CELLS) {
                drop(droppedBits + 1);
            }
            return cellOf(value);
        }

        void drop(int bits) {
            droppedBits = Math.max(droppedBits, bits);
            cells = cells.stream().map(this::cellOf).collect(Collectors.toCollection(HashSet::new));
        }
    }

    private record Cluster(Bucket bucket, Moments numbers) {}

    public VariableWidthHistogram(Spec spec) {
        values = Values.parse(spec, "double").numeric(spec);
        children = spec.children();
        target = spec.options().integer("buckets", 10, 1, MAX_BUCKETS);
        spec.options().acceptHints("shard_size", "initial_buffer");
    }

    @Override
    public String typeName() {
        return "variable_width_histogram";
    }

    @Override
    public Aggregator start(Scope scope) throws IOException {
        Series series = values.open(scope);
        PerBucket<Resolution> resolutions = new PerBucket<>(scope, 128, Resolution::new);
        PerBucket<Moments> numbers = new PerBucket<>(scope, 256, Moments::new);
        BucketTable table = new BucketTable(scope.searchMemory());
        Aggregator inner = children.start(scope);
        Rows rows = scope.newRows();
        return new Aggregator() {
            @Override
            public Sink open(LeafReaderContext leaf) throws IOException {
                return table.weighing(leaf, series.open(leaf).then(this::putInCells), rows, inner.open(leaf));
            }

            private void putInCells(Rows into) {
                for (int row = 0; row < into.size; row++) {
                    double number = values.format().toDouble(into.values[row]);
                    into.values[row] =
                            resolutions.get(into.buckets[row]).include(NumericUtils.doubleToSortableLong(number));
                    numbers.get(table.bucket(into.buckets[row], into.values[row]))
                            .add(number);
                }
            }

            @Override
            public void write(int parent, WireWriter out) throws IOException {
                int[] buckets = table.within(parent);
                out.writeNumber(resolutions.getOrEmpty(parent).droppedBits).writeNumber(buckets.length);
                for (int bucket : buckets) {
                    table.write(parent, table.key(bucket), inner, out.writeLong(table.key(bucket)));
                    numbers.get(bucket).write(out);
                }
            }
        };
    }

    @Override
    public Result newResult() {
        TreeMap<Long, Cluster> cells = new TreeMap<>();
        Resolution resolution = new Resolution();
        return new Result() {
            @Override
            public void merge(WireReader in) {
                resolution.drop(in.readIntNumber());
                for (int left = in.readIntNumber(); left > 0; left--) {
                    Cluster cell = cells.computeIfAbsent(
                            resolution.include(in.readLong()),
                            start -> new Cluster(new Bucket(start, children), new Moments()));
                    cell.bucket.merge(in);
                    cell.numbers.merge(in);
                }
            }

            @Override
            public void write(WireWriter out) {
                out.writeNumber(resolution.droppedBits).writeNumber(cells.size());
                cells.forEach((start, cell) -> {
                    cell.bucket.write(out.writeLong(start));
                    cell.numbers.write(out);
                });
            }

            @Override
            public Reduced reduce(Reducing reducing) {
                List<List<Cluster>> groups = new ArrayList<>(cells.entrySet().stream()
                        .collect(Collectors.groupingBy(
                                entry -> resolution.cellOf(entry.getKey()),
                                TreeMap::new,
                                Collectors.mapping(
                                        Map.Entry::getValue, Collectors.toCollection(ArrayList<Cluster>::new))))
                        .values());
                joinNearest(groups);
                return new Reduced.Several(
                        groups.stream().map(group -> show(group, reducing)).toList(), false);
            }
        };
    }

    private static DoubleSummaryStatistics numbersOf(List<Cluster> group) {
        DoubleSummaryStatistics all = new DoubleSummaryStatistics();
        group.forEach(cell -> all.combine(cell.numbers.plain()));
        return all;
    }

    private void joinNearest(List<List<Cluster>> groups) {
        List<DoubleSummaryStatistics> numbers = new ArrayList<>(
                groups.stream().map(VariableWidthHistogram::numbersOf).toList());
        while (groups.size() > target) {
            int nearest = 0;
            double least = Double.POSITIVE_INFINITY;
            for (int i = 1; i < numbers.size(); i++) {
                double distance =
                        numbers.get(i).getAverage() - numbers.get(i - 1).getAverage();
                nearest = distance < least ? i - 1 : nearest;
                least = Math.min(least, distance);
            }
            groups.get(nearest).addAll(groups.remove(nearest + 1));
            numbers.get(nearest).combine(numbers.remove(nearest + 1));
        }
    }

    private ReducedBucket show(List<Cluster> group, Reducing reducing) {
        DoubleSummaryStatistics numbers = numbersOf(group);
        Bucket bucket = new Bucket(numbers.getAverage(), children);
        group.forEach(cell -> bucket.absorb(cell.bucket));
        return reducing.bucket(
                bucket,
                ReducedBucket.Label.of(bucket.key, values.format())
                        .and(Figures.of(values.format(), "min", numbers.getMin(), "max", numbers.getMax())::render));
    }
}
