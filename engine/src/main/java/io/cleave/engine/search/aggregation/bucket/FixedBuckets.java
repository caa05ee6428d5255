package io.cleave.engine.search.aggregation.bucket;

import io.cleave.engine.search.aggregation.tree.Aggregation;
import io.cleave.engine.search.aggregation.tree.Aggregations;
import io.cleave.engine.search.aggregation.tree.Bucket;
import io.cleave.engine.search.aggregation.tree.BucketTable;
import io.cleave.engine.search.aggregation.tree.Reduced;
import io.cleave.engine.search.aggregation.tree.ReducedBucket;
import io.cleave.engine.search.aggregation.tree.Reducing;
import io.cleave.engine.search.aggregation.tree.Scope;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.engine.search.segment.Column;
import io.cleave.engine.search.segment.Rows;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.io.IOException;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.lucene.index.LeafReaderContext;

/** An aggregation whose buckets the request lists. */
abstract class FixedBuckets implements Aggregation {
    private final String type;
    private final Aggregations children;

    FixedBuckets(Spec spec) {
        type = spec.type();
        children = spec.children();
    }

    /** Gives each row that falls in a bucket a row whose value is that bucket's position, in ascending documents. */
    @FunctionalInterface
    interface Splitter {
        Column.Cursor open(LeafReaderContext leaf) throws IOException;
    }

    abstract Splitter splitter(Scope scope) throws IOException;

    /** Puts every row in the first bucket. */
    static void keepAll(Rows rows, Rows into) {
        into.clear();
        for (int row = 0; row < rows.size; row++) {
            into.add(rows.docs[row], rows.buckets[row], 0);
        }
    }

    /** How many buckets there are. An aggregation that overrides this also lists them, in {@link #reduce}. */
    int width() {
        return 1;
    }

    Reduced reduce(List<Bucket> buckets, Reducing reducing) {
        return reducing.single(buckets.getFirst());
    }

    /** Every bucket, in the order of their positions. */
    static Reduced all(
            List<Bucket> buckets, IntFunction<ReducedBucket.Label> labels, boolean keyed, Reducing reducing) {
        return new Reduced.Several(
                IntStream.range(0, buckets.size())
                        .mapToObj(position -> reducing.bucket(buckets.get(position), labels.apply(position)))
                        .toList(),
                keyed);
    }

    double value(List<Bucket> buckets, List<String> path) {
        if (type.equals("filters")
                || type.endsWith("range")
                || type.equals("geo_distance")
                || type.equals("adjacency_matrix")) {
            throw Options.illegal("Invalid aggregation order path: [%s] has several buckets".formatted(type));
        }
        return buckets.getFirst().value(path);
    }

    /** Where its own aggregations run. */
    Scope inner(Scope scope) {
        return scope;
    }

    @Override
    public final String typeName() {
        return type;
    }

    @Override
    public Aggregator start(Scope scope) throws IOException {
        Splitter splitter = splitter(scope);
        Aggregator inner = children.start(inner(scope));
        BucketTable table = new BucketTable(scope.searchMemory());
        Rows rows = scope.newRows();
        return new Aggregator() {
            @Override
            public Sink open(LeafReaderContext leaf) throws IOException {
                return table.weighing(leaf, splitter.open(leaf), rows, inner.open(leaf));
            }

            @Override
            public void write(int parent, WireWriter out) throws IOException {
                for (int position = 0; position < width(); position++) {
                    table.write(parent, position, inner, out);
                }
            }
        };
    }

    @Override
    public final Result newResult() {
        List<Bucket> buckets = IntStream.range(0, width())
                .mapToObj(position -> new Bucket(position, children))
                .toList();
        return new Result() {
            @Override
            public void merge(WireReader in) {
                buckets.forEach(bucket -> bucket.merge(in));
            }

            @Override
            public void write(WireWriter out) {
                buckets.forEach(bucket -> bucket.write(out));
            }

            @Override
            public Reduced reduce(Reducing reducing) {
                return FixedBuckets.this.reduce(buckets, reducing);
            }

            @Override
            public double value(List<String> path) {
                return FixedBuckets.this.value(buckets, path);
            }
        };
    }
}
