package io.cleave.engine.search.aggregation.bucket;

import io.cleave.engine.schema.geo.DistanceUnit;
import io.cleave.engine.schema.geo.GeoPoint;
import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.search.aggregation.tree.Bucket;
import io.cleave.engine.search.aggregation.tree.Reduced;
import io.cleave.engine.search.aggregation.tree.ReducedBucket;
import io.cleave.engine.search.aggregation.tree.Reducing;
import io.cleave.engine.search.aggregation.tree.Scope;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.engine.search.aggregation.values.Series;
import io.cleave.engine.search.aggregation.values.Values;
import io.cleave.engine.search.segment.Column;
import io.cleave.engine.search.segment.Rows;
import io.cleave.engine.support.json.Options;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.List;
import org.apache.lucene.util.IOFunction;
import org.apache.lucene.util.NumericUtils;
import org.jspecify.annotations.Nullable;

/** A bucket for each of some ranges of numbers, dates or distances. A range holds its start and not its end. */
public final class Ranges extends FixedBuckets {
    /** An end as the answer shows it, and as values are compared with it. */
    private record End(double shown, double compared) {}

    private record Range(@Nullable String key, End from, End to) {}

    private final Values values;
    private final IOFunction<Scope, Series> series;
    private final List<Range> ranges;
    private final boolean keyed;

    public Ranges(Spec spec) {
        super(spec);
        Options options = spec.options();
        if (spec.type().equals("geo_distance")) {
            Values points = Values.ofPoints(spec);
            GeoPoint origin = GeoPoint.parse(options.required("origin")).checked();
            double unit = DistanceUnit.named(options.string("unit", "m")).meters();
            boolean flat = options.oneOf("distance_type", "arc", "plane").equals("plane");
            values = new Values(null, ValueFormat.DECIMAL, null, ZoneOffset.UTC, null);
            series = scope -> points.open(scope)
                    .map(
                            stored -> {
                                GeoPoint point = GeoPoint.decode(stored);
                                return NumericUtils.doubleToSortableLong((flat
                                                ? origin.planeMetersTo(point.lat(), point.lon())
                                                : origin.metersTo(point.lat(), point.lon()))
                                        / unit);
                            },
                            ValueFormat.DECIMAL);
        } else {
            values = Values.parse(spec, spec.type().equals("date_range") ? "date" : "double")
                    .numeric(spec);
            series = values::open;
        }
        keyed = spec.options().flag("keyed", false);
        ranges = spec.options().list("ranges").stream()
                .map(this::range)
                .sorted(Comparator.<Range>comparingDouble(range -> range.from.shown)
                        .thenComparingDouble(range -> range.to.shown))
                .toList();
        if (ranges.isEmpty()) {
            throw spec.options().refusal("needs [ranges]");
        }
    }

    private Range range(Object json) {
        Options options = Options.of("ranges", json);
        Range range = new Range(
                options.string("key"),
                end(options, "from", typeName().equals("geo_distance") ? 0 : Double.NEGATIVE_INFINITY),
                end(options, "to", Double.POSITIVE_INFINITY));
        options.done();
        return range;
    }

    private End end(Options options, String key, double open) {
        Object given = options.scalar(key);
        if (given == null) {
            return new End(open, open);
        }
        boolean date = values.field() == null
                ? typeName().equals("date_range")
                : values.field().isDate();
        double compared = values.format().parseBound(given).doubleValue();
        return new End(date ? compared : options.toNumber(key, given), compared);
    }

    @Override
    int width() {
        return ranges.size();
    }

    @Override
    Splitter splitter(Scope scope) throws IOException {
        Series column = series.apply(scope);
        Rows read = scope.newRows();
        double[] from =
                ranges.stream().mapToDouble(range -> range.from.compared).toArray();
        double[] to = ranges.stream().mapToDouble(range -> range.to.compared).toArray();
        return leaf -> {
            Column.Cursor cursor = column.open(leaf);
            return (rows, into) -> {
                cursor.read(rows, read);
                into.clear();
                if (read.distinct) {
                    splitSingleValues(read, into, from, to);
                    return;
                }
                for (int first = 0, end; first < read.size; first = end) {
                    end = read.endOfRun(first);
                    for (int range = 0; range < from.length; range++) {
                        if (holdsAny(read, first, end, from[range], to[range])) {
                            into.add(read.docs[first], read.buckets[first], range);
                        }
                    }
                }
            };
        };
    }

    /** Writes a row for each range, and keeps it or not, which spares branches that no processor could predict. */
    private void splitSingleValues(Rows rows, Rows into, double[] from, double[] to) {
        int size = 0;
        int repeats = 0;
        for (int row = 0; row < rows.size; row++) {
            double value = values.format().toDouble(rows.values[row]);
            into.reserve(size + from.length);
            int first = size;
            for (int range = 0; range < from.length; range++) {
                into.set(size, rows.docs[row], rows.buckets[row], range);
                size += (value >= from[range] ? 1 : 0) & (value < to[range] ? 1 : 0);
            }
            repeats |= (size - first) >> 1;
        }
        into.size = size;
        into.distinct = repeats == 0;
    }

    private boolean holdsAny(Rows rows, int first, int end, double from, double to) {
        for (int row = first; row < end; row++) {
            double value = values.format().toDouble(rows.values[row]);
            if (value >= from && value < to) {
                return true;
            }
        }
        return false;
    }

    @Override
    Reduced reduce(List<Bucket> buckets, Reducing reducing) {
        return all(buckets, position -> label(ranges.get(position)), keyed, reducing);
    }

    private ReducedBucket.Label label(Range range) {
        String key = range.key == null
                ? (typeName().equals("geo_distance") && range.from.shown == 0 ? "*" : text(range.from.shown)) + "-"
                        + text(range.to.shown)
                : range.key;
        return ReducedBucket.Label.named(key, out -> {
            if (!keyed) {
                out.json.writeStringProperty("key", key);
            }
            if (Double.isFinite(range.from.shown)) {
                out.number("from", range.from.shown, values.format());
            }
            if (Double.isFinite(range.to.shown)) {
                out.number("to", range.to.shown, values.format());
            }
        });
    }

    private String text(double end) {
        return Double.isFinite(end) ? values.format().show(end).toString() : "*";
    }
}
