package io.cleave.node.aggregation;

import io.cleave.node.dsl.Options;
import io.cleave.node.mapping.DateField;
import io.cleave.node.segment.Column;
import io.cleave.node.segment.Rows;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import org.jspecify.annotations.Nullable;

/** A bucket for each of some ranges of numbers or dates. A range holds its start and not its end. */
final class Ranges extends FixedBuckets {
    private record Range(@Nullable String key, double from, double to) {}

    private final Values values;
    private final List<Range> ranges;
    private final boolean keyed;

    Ranges(Spec spec) {
        super(spec);
        values = Values.parse(spec, spec.type().equals("date_range") ? "date" : "double")
                .numeric(spec);
        keyed = spec.options().flag("keyed", false);
        ranges = spec.options().list("ranges").stream()
                .map(this::range)
                .sorted(Comparator.comparingDouble(Range::from).thenComparingDouble(Range::to))
                .toList();
        if (ranges.isEmpty()) {
            throw spec.options().refusal("needs [ranges]");
        }
    }

    private Range range(Object json) {
        Options options = Options.of("ranges", json);
        Range range = new Range(
                options.string("key"),
                end(options, "from", Double.NEGATIVE_INFINITY),
                end(options, "to", Double.POSITIVE_INFINITY));
        options.done();
        return range;
    }

    private double end(Options options, String key, double open) {
        boolean date = values.field() == null ? typeName().equals("date_range") : values.field() instanceof DateField;
        return date && options.has(key)
                ? ((Number) values.format().parse(options.requiredScalar(key))).doubleValue()
                : options.number(key, open);
    }

    @Override
    int width() {
        return ranges.size();
    }

    @Override
    Splitter splitter(Scope scope) throws IOException {
        Column column = values.open(scope);
        Rows read = scope.newRows();
        // The end 0.1 must be the float 0.1, or the value 0.1 would lie beyond it.
        DoubleUnaryOperator precision =
                values.field() != null && values.field().isSinglePrecision() ? end -> (float) end : end -> end;
        double[] from = ranges.stream().mapToDouble(Range::from).map(precision).toArray();
        double[] to = ranges.stream().mapToDouble(Range::to).map(precision).toArray();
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
                    for (end = first + 1;
                            end < read.size
                                    && read.docs[end] == read.docs[first]
                                    && read.buckets[end] == read.buckets[first]; ) {
                        end++;
                    }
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
    void render(List<Bucket> buckets, Rendering out) {
        out.startBuckets(keyed);
        for (int i = 0; i < buckets.size(); i++) {
            Range range = ranges.get(i);
            String key = range.key == null ? text(range.from) + "-" + text(range.to) : range.key;
            out.startBucket(keyed ? key : null);
            if (!keyed) {
                out.json.writeStringProperty("key", key);
            }
            if (Double.isFinite(range.from)) {
                out.number("from", range.from, values.format());
            }
            if (Double.isFinite(range.to)) {
                out.number("to", range.to, values.format());
            }
            buckets.get(i).render(out);
            out.json.writeEndObject();
        }
        out.endBuckets(keyed);
    }

    private String text(double end) {
        return Double.isFinite(end) ? values.format().show(end).toString() : "*";
    }
}
