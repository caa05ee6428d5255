package io.cleave.engine.search.aggregation.histogram;

import io.cleave.engine.search.aggregation.tree.Aggregation;
import io.cleave.engine.search.aggregation.tree.Aggregations;
import io.cleave.engine.search.aggregation.tree.Bucket;
import io.cleave.engine.search.aggregation.tree.BucketTable;
import io.cleave.engine.search.aggregation.tree.PerBucket;
import io.cleave.engine.search.aggregation.tree.Reduced;
import io.cleave.engine.search.aggregation.tree.ReducedBucket;
import io.cleave.engine.search.aggregation.tree.Reducing;
import io.cleave.engine.search.aggregation.tree.Scope;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.engine.search.aggregation.values.Series;
import io.cleave.engine.search.aggregation.values.Values;
import io.cleave.engine.search.segment.Rows;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.time.Rounding;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.io.IOException;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.lucene.index.LeafReaderContext;

/**
 * A date histogram with the finest interval that needs no more than some number of buckets.
 *
 * <p>A node starts with the finest unit, and moves to a coarser one when its dates span too many. The cells that it has
 * by then lie within those of the coarser unit, so the coordinator can merge them all.
 */
public final class AutoDateHistogram implements Aggregation {
    /** A bucket is one of these multiples of the unit. */
    private record Unit(String name, String symbol, ChronoUnit length, List<Integer> multiples) {}

    private static final List<Unit> UNITS = List.of(
            new Unit("second", "s", ChronoUnit.SECONDS, List.of(1, 5, 10, 30)),
                    new Unit("minute", "m", ChronoUnit.MINUTES, List.of(1, 5, 10, 30)),
            new Unit("hour", "h", ChronoUnit.HOURS, List.of(1, 3, 12)),
                    new Unit("day", "d", ChronoUnit.DAYS, List.of(1, 7)),
            new Unit("month", "M", ChronoUnit.MONTHS, List.of(1, 3)),
                    new Unit("year", "y", ChronoUnit.YEARS, List.of(1, 5, 10, 20, 50, 100)));

    private final Values values;
    private final Aggregations children;
    private final int target;
    private final int finest;
    private final List<Rounding> roundings;

    /** The dates that a parent bucket has had so far. */
    private final class Span {
        long min = Long.MAX_VALUE;
        long max = Long.MIN_VALUE;
        int unit = finest;

        void include(long time) {
            if (time < min || time > max) {
                min = Math.min(min, time);
                max = Math.max(max, time);
                while (unit < UNITS.size() - 1
                        && cellOf(max)
                                >= (long) target * UNITS.get(unit).multiples.getLast()) {
                    unit++;
                }
            }
        }

        /** How many cells lie before that of a time. */
        long cellOf(long time) {
            return UNITS.get(unit).length.between(start(min), start(time));
        }

        ZonedDateTime start(long time) {
            return Instant.ofEpochMilli(roundings.get(unit).floor(time)).atZone(values.zone());
        }
    }

    public AutoDateHistogram(Spec spec) {
        values = Values.parse(spec, "date").numeric(spec);
        children = spec.children();
        target = spec.options().integer("buckets", 10, 1, Reducing.MAX_BUCKETS / 30);
        String[] names = UNITS.stream().map(Unit::name).toArray(String[]::new);
        finest = Arrays.asList(names).indexOf(spec.options().oneOf("minimum_interval", names));
        roundings = UNITS.stream()
                .map(unit ->
                        Rounding.parse(Options.of(spec.type(), Map.of("calendar_interval", unit.name)), values.zone()))
                .toList();
    }

    @Override
    public String typeName() {
        return "auto_date_histogram";
    }

    @Override
    public Aggregator start(Scope scope) throws IOException {
        Series series = values.open(scope);
        List<Consumer<Rows>> rounders = roundings.stream()
                .map(rounding -> new Grid.Dates(rounding).newRounder(values))
                .toList();
        PerBucket<Span> spans = new PerBucket<>(scope, 48, Span::new);
        BucketTable table = new BucketTable(scope.searchMemory());
        Aggregator inner = children.start(scope);
        Rows rows = scope.newRows();
        Rows one = scope.newRows();
        one.size = 1;
        return new Aggregator() {
            @Override
            public Sink open(LeafReaderContext leaf) throws IOException {
                return table.weighing(leaf, series.open(leaf).then(this::round), rows, inner.open(leaf));
            }

            private void round(Rows into) {
                if (roundAtOnce(into)) {
                    return;
                }
                for (int row = 0; row < into.size; row++) {
                    Span span = spans.get(into.buckets[row]);
                    one.values[0] = into.values[row];
                    rounders.get(span.unit).accept(one);
                    span.include(one.values[0]);
                    into.values[row] = one.values[0];
                }
            }

            // The usual case, in which the rows have one parent.
            private boolean roundAtOnce(Rows dates) {
                long least = Long.MAX_VALUE;
                long greatest = Long.MIN_VALUE;
                int otherParents = 0;
                for (int row = 0; row < dates.size; row++) {
                    least = Math.min(least, dates.values[row]);
                    greatest = Math.max(greatest, dates.values[row]);
                    otherParents |= dates.buckets[row] ^ dates.buckets[0];
                }
                if (dates.size > 0 && otherParents == 0) {
                    Span span = spans.get(dates.buckets[0]);
                    span.include(least);
                    span.include(greatest);
                    rounders.get(span.unit).accept(dates);
                }
                return otherParents == 0;
            }

            @Override
            public void write(int parent, WireWriter out) throws IOException {
                int[] buckets = table.within(parent);
                out.writeNumber(spans.getOrEmpty(parent).unit).writeNumber(buckets.length);
                for (int bucket : buckets) {
                    table.write(parent, table.key(bucket), inner, out.writeNumber(table.key(bucket)));
                }
            }
        };
    }

    @Override
    public Result newResult() {
        TreeMap<Long, Bucket> cells = new TreeMap<>();
        Span span = new Span();
        return new Result() {
            @Override
            public void merge(WireReader in) {
                span.unit = Math.max(span.unit, in.readIntNumber());
                for (int left = in.readIntNumber(); left > 0; left--) {
                    long time = in.readNumber();
                    span.include(time);
                    cells.computeIfAbsent(roundings.get(span.unit).floor(time), start -> new Bucket(start, children))
                            .merge(in);
                }
            }

            @Override
            public void write(WireWriter out) {
                out.writeNumber(span.unit).writeNumber(cells.size());
                cells.forEach((start, bucket) -> bucket.write(out.writeNumber(start)));
            }

            @Override
            public Reduced reduce(Reducing reducing) {
                Unit unit = UNITS.get(span.unit);
                long count = cells.isEmpty() ? 0 : span.cellOf(span.max) + 1;
                int multiple = unit.multiples.stream()
                        .filter(candidate -> Math.ceilDiv(count, candidate) <= target)
                        .findFirst()
                        .orElse(unit.multiples.getLast());
                Reducing.checkBuckets(Math.ceilDiv(count, multiple));
                List<Bucket> buckets = LongStream.range(0, Math.ceilDiv(count, multiple))
                        .mapToObj(position -> new Bucket(
                                span.start(span.min)
                                        .plus(position * multiple, unit.length)
                                        .toInstant()
                                        .toEpochMilli(),
                                children))
                        .toList();
                cells.forEach((start, cell) ->
                        buckets.get((int) (span.cellOf(start) / multiple)).absorb(cell));
                return new Reduced.Several(
                        buckets.stream()
                                .map(bucket ->
                                        reducing.bucket(bucket, ReducedBucket.Label.of(bucket.key, values.format())))
                                .toList(),
                        false,
                        out -> out.json.writeStringProperty("interval", multiple + unit.symbol));
            }
        };
    }
}
