package io.cleave.engine.search.aggregation.metric;

import io.cleave.engine.search.aggregation.tree.Aggregation;
import io.cleave.engine.search.aggregation.tree.PerBucket;
import io.cleave.engine.search.aggregation.tree.Scope;
import io.cleave.engine.search.aggregation.values.Values;
import io.cleave.engine.search.segment.Column;
import io.cleave.engine.search.segment.Rows;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.io.IOException;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.util.IOFunction;

/** A metric that keeps a sketch of each bucket's values: exact while they are few, and of bounded size after that. */
public abstract class Sketched implements Aggregation {
    /** The state of one bucket, on a node and on the coordinator alike. */
    public interface Sketch extends MetricResult {
        void add(long[] values, int from, int to);

        long bytes();

        /** As {@link #merge}, which charges what this adds. */
        void read(WireReader in);

        @Override
        default void merge(WireReader in) {
            long before = bytes();
            read(in);
            MemoryAccount.current().charge(bytes() - before);
        }
    }

    final Values values;

    Sketched(Values values) {
        this.values = values;
    }

    @Override
    public abstract Sketch newResult();

    /** Reads what the sketches are given. */
    IOFunction<LeafReaderContext, Column.Cursor> inputs(Scope scope) throws IOException {
        return values.open(scope)::open;
    }

    @Override
    public final Aggregator start(Scope scope) throws IOException {
        IOFunction<LeafReaderContext, Column.Cursor> inputs = inputs(scope);
        Rows rows = scope.newRows();

        PerBucket<Sketch> sketches = new PerBucket<>(scope, 128, this::newResult);
        BucketRuns runs = new BucketRuns(scope.searchMemory(), (bucket, grouped, from, to) -> {
            Sketch sketch = sketches.get(bucket);
            long before = sketch.bytes();
            sketch.add(grouped, from, to);
            scope.searchMemory().charge(sketch.bytes() - before);
        });
        return new Aggregator() {
            @Override
            public Sink open(LeafReaderContext leaf) throws IOException {
                Column.Cursor cursor = inputs.apply(leaf);
                return matches -> {
                    cursor.read(matches, rows);
                    runs.add(rows);
                };
            }

            @Override
            public void write(int bucket, WireWriter out) {
                runs.flush();
                sketches.getOrEmpty(bucket).write(out);
            }
        };
    }
}
