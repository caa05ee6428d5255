package io.cleave.engine.search.aggregation.metric;

import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.search.aggregation.tree.Aggregation;
import io.cleave.engine.search.aggregation.tree.Rendering;
import io.cleave.engine.search.aggregation.tree.Scope;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.engine.search.aggregation.values.Series;
import io.cleave.engine.search.aggregation.values.Values;
import io.cleave.engine.search.segment.Column;
import io.cleave.engine.search.segment.Rows;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.io.IOException;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import org.apache.lucene.index.LeafReaderContext;

/** The count, sum, mean, least and greatest of the values: all as {@code stats}, or any one under its own name. */
public final class Stats implements Aggregation {
    private static final List<String> ALL = List.of("count", "min", "max", "avg", "sum");

    /** The offsets of a bucket's numbers. The correction is what rounding has cost the sum so far. */
    private static final int COUNT = 0;

    private static final int SUM = 1;
    private static final int CORRECTION = 2;
    private static final int MIN = 3;
    private static final int MAX = 4;
    private static final int WIDTH = 5;

    private final String type;
    private final Values values;

    public Stats(Spec spec) {
        type = spec.type();
        values = type.equals("value_count")
                ? Values.parse(spec, "string")
                : Values.parse(spec, "double").numeric(spec);
    }

    @Override
    public String typeName() {
        return type;
    }

    @Override
    public Aggregator start(Scope scope) throws IOException {
        Series column = values.open(scope);
        Rows rows = scope.newRows();
        boolean needsEnds = type.equals("min") || type.equals("max") || type.equals("stats");
        return new Aggregator() {
            private double[] state = new double[WIDTH];

            @Override
            public Sink open(LeafReaderContext leaf) throws IOException {
                Column.Cursor cursor = column.open(leaf);
                return matches -> {
                    cursor.read(matches, rows);
                    if (rows.size > 0 && isSmallAndWholeInOneBucket()) {
                        addAtOnce();
                        return;
                    }
                    for (int row = 0; row < rows.size; row++) {
                        double value = values.format().toDouble(rows.values[row]);
                        add(rows.buckets[row] * WIDTH, 1, value, value, value);
                    }
                };
            }

            // Then their sum is exact as a double.
            private boolean isSmallAndWholeInOneBucket() {
                if (values.format().kind() == ValueFormat.Kind.DECIMAL
                        || rows.buckets[0] != rows.buckets[rows.size - 1]) {
                    return false;
                }
                long magnitudes = 0;
                int otherBuckets = 0;
                for (int row = 0; row < rows.size; row++) {
                    magnitudes |= rows.values[row] ^ (rows.values[row] >> 63);
                    otherBuckets |= rows.buckets[row] ^ rows.buckets[0];
                }
                return otherBuckets == 0 && magnitudes < (1L << 53) / rows.size;
            }

            private void addAtOnce() {
                long sum = 0;
                long least = Long.MAX_VALUE;
                long greatest = Long.MIN_VALUE;
                for (int row = 0; row < rows.size; row++) {
                    sum += rows.values[row];
                    least = Math.min(least, rows.values[row]);
                    greatest = Math.max(greatest, rows.values[row]);
                }
                add(rows.buckets[0] * WIDTH, rows.size, (double) sum, (double) least, (double) greatest);
            }

            private void add(int at, int count, double total, double least, double greatest) {
                if (at + WIDTH > state.length) {
                    state = scope.searchMemory().grow(state, at + WIDTH);
                }
                if (needsEnds) {
                    boolean first = state[at + COUNT] == 0;
                    state[at + MIN] = first || least < state[at + MIN] ? least : state[at + MIN];
                    state[at + MAX] = first || greatest > state[at + MAX] ? greatest : state[at + MAX];
                }
                state[at + COUNT] += count;
                double corrected = total + state[at + CORRECTION];
                double sum = state[at + SUM] + corrected;
                state[at + CORRECTION] = Double.isFinite(sum) ? corrected - (sum - state[at + SUM]) : 0;
                state[at + SUM] = sum;
            }

            @Override
            public void write(int bucket, WireWriter out) {
                int at = bucket < state.length / WIDTH ? bucket * WIDTH : -1;
                long count = at < 0 ? 0 : (long) state[at + COUNT];
                out.writeNumber(count);
                if (count > 0) {
                    out.writeDouble(state[at + MIN])
                            .writeDouble(state[at + MAX])
                            .writeDouble(state[at + SUM]);
                }
            }
        };
    }

    @Override
    public Result newResult() {
        return new MetricResult() {
            private final DoubleSummaryStatistics total = new DoubleSummaryStatistics();

            @Override
            public void merge(WireReader in) {
                long count = in.readNumber();
                if (count > 0) {
                    total.combine(
                            new DoubleSummaryStatistics(count, in.readDouble(), in.readDouble(), in.readDouble()));
                }
            }

            @Override
            public void write(WireWriter out) {
                out.writeNumber(total.getCount());
                if (total.getCount() > 0) {
                    out.writeDouble(total.getMin()).writeDouble(total.getMax()).writeDouble(total.getSum());
                }
            }

            @Override
            public void render(Rendering out) {
                for (String name : type.equals("stats") ? ALL : List.of("value")) {
                    if (name.equals("count") || type.equals("value_count")) {
                        out.json.writeNumberProperty(name, total.getCount());
                    } else {
                        out.number(
                                name,
                                value(List.of(name)),
                                total.getCount() == 0 && type.equals("stats") ? ValueFormat.DECIMAL : values.format());
                    }
                }
            }

            @Override
            public double value(List<String> path) {
                boolean single = !type.equals("stats") && (path.isEmpty() || path.equals(List.of("value")));
                boolean empty = total.getCount() == 0;
                return switch (single ? type : type.equals("stats") ? String.join(".", path) : "") {
                    case "count", "value_count" -> (double) total.getCount();
                    case "sum" -> total.getSum();
                    case "avg" -> empty ? Double.NaN : total.getAverage();
                    case "min" -> empty ? Double.NaN : total.getMin();
                    case "max" -> empty ? Double.NaN : total.getMax();
                    default ->
                        throw Options.illegal(
                                "Invalid aggregation order path: [%s] has no value %s".formatted(type, path));
                };
            }
        };
    }
}
