package io.cleave.engine.search.aggregation.metric;

import io.cleave.engine.search.aggregation.tree.Aggregation;
import io.cleave.engine.search.aggregation.tree.Figures;
import io.cleave.engine.search.aggregation.tree.PerBucket;
import io.cleave.engine.search.aggregation.tree.Scope;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.engine.search.aggregation.values.Series;
import io.cleave.engine.search.aggregation.values.Values;
import io.cleave.engine.search.segment.Column;
import io.cleave.engine.search.segment.Rows;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.Stream;
import org.apache.lucene.index.LeafReaderContext;

/** Metrics of several values of each document, whose state is some sums: {@code weighted_avg} and {@code matrix_stats}. */
abstract class Correlated implements Aggregation {
    private final String type;
    final List<Values> inputs = new ArrayList<>();

    Correlated(Spec spec) {
        type = spec.type();
    }

    final void addInput(Spec spec, Options options) {
        inputs.add(Values.parse(spec.part(type, options), "double").numeric(spec));
        options.done();
    }

    abstract int width();

    /** Adds a document that has a value of each input. */
    abstract void add(DoubleSummaryStatistics[] document, double[] sums);

    /** Adds the sums of other documents, which it may change. */
    void combine(double[] more, double[] sums) {
        Arrays.setAll(sums, i -> sums[i] + more[i]);
    }

    abstract Figures figures(double[] sums);

    @Override
    public final String typeName() {
        return type;
    }

    @Override
    public final Aggregator start(Scope scope) throws IOException {
        List<Series> series = new ArrayList<>();
        for (Values input : inputs) {
            series.add(input.open(scope));
        }
        List<Rows> read = Stream.generate(scope::newRows).limit(inputs.size()).toList();
        PerBucket<double[]> sums = new PerBucket<>(scope, 16 + Double.BYTES * width(), () -> new double[width()]);
        return new Aggregator() {
            @Override
            public Sink open(LeafReaderContext leaf) throws IOException {
                List<Column.Cursor> cursors = new ArrayList<>();
                for (Series each : series) {
                    cursors.add(each.open(leaf));
                }
                return rows -> {
                    for (int input = 0; input < cursors.size(); input++) {
                        cursors.get(input).read(rows, read.get(input));
                    }
                    addAll(rows, read, sums);
                };
            }

            @Override
            public void write(int bucket, WireWriter out) {
                Arrays.stream(sums.getOrEmpty(bucket)).forEach(out::writeDouble);
            }
        };
    }

    private void addAll(Rows rows, List<Rows> read, PerBucket<double[]> sums) {
        int[] next = new int[read.size()];
        DoubleSummaryStatistics[] document = new DoubleSummaryStatistics[read.size()];
        for (int row = 0; row < rows.size; row++) {
            boolean complete = true;
            for (int input = 0; input < next.length; input++) {
                Rows own = read.get(input);
                document[input] = new DoubleSummaryStatistics();
                for (;
                        next[input] < own.size
                                && own.docs[next[input]] == rows.docs[row]
                                && own.buckets[next[input]] == rows.buckets[row];
                        next[input]++) {
                    document[input].accept(inputs.get(input).format().toDouble(own.values[next[input]]));
                }
                complete &= document[input].getCount() > 0;
            }
            if (complete) {
                add(document, sums.get(rows.buckets[row]));
            }
        }
    }

    @Override
    public final Result newResult() {
        MemoryAccount.current().charge((long) Double.BYTES * width());
        double[] sums = new double[width()];
        return new Figured() {
            @Override
            public void merge(WireReader in) {
                double[] more = new double[sums.length];
                Arrays.setAll(more, _ -> in.readDouble());
                combine(more, sums);
            }

            @Override
            public void write(WireWriter out) {
                Arrays.stream(sums).forEach(out::writeDouble);
            }

            @Override
            public Figures figures() {
                return Correlated.this.figures(sums);
            }
        };
    }
}
