package io.cleave.engine.search.aggregation.terms;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.search.aggregation.tree.Aggregation;
import io.cleave.engine.search.aggregation.tree.Aggregations;
import io.cleave.engine.search.aggregation.tree.Batches;
import io.cleave.engine.search.aggregation.tree.Bucket;
import io.cleave.engine.search.aggregation.tree.BucketOrder;
import io.cleave.engine.search.aggregation.tree.BucketTable;
import io.cleave.engine.search.aggregation.tree.Reduced;
import io.cleave.engine.search.aggregation.tree.ReducedBucket;
import io.cleave.engine.search.aggregation.tree.Reducing;
import io.cleave.engine.search.aggregation.tree.Scope;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.engine.search.aggregation.values.Series;
import io.cleave.engine.search.aggregation.values.Values;
import io.cleave.engine.search.segment.Keys;
import io.cleave.engine.search.segment.Rows;
import io.cleave.engine.search.segment.SearchMemory;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.util.IORunnable;
import org.jspecify.annotations.Nullable;

/**
 * A bucket for each of the top values of a field.
 *
 * <p>Each node sends its own top {@code shard_size}. A value that it left out has at most the count of the last one that
 * it sent, and the sum of those counts is the error bound.
 */
public final class TermsAggregation implements Aggregation {
    private static final long UNKNOWN_ERROR = -1;
    private static final double[] NO_METRICS = {};

    /** A reduction keeps at least this many buckets, so that it seldom adds to the error. */
    private static final int LEAST_KEPT = 1000;

    private final TermKeys keys;
    private final Aggregations children;
    private final BucketOrder order;
    private final @Nullable Predicate<Object> filter;
    private final int size;
    private final int nodeSize;
    private final int minCount;
    private final int nodeMinCount;
    private final boolean showsErrors;

    public static TermsAggregation ofValues(Spec spec) {
        Values values = Values.parse(spec, "string");
        return new TermsAggregation(spec, new TermKeys.Plain(values), TermFilter.parse(spec, values.format()));
    }

    public TermsAggregation(Spec spec, TermKeys keys, @Nullable Predicate<Object> filter) {
        Options options = spec.options();
        this.keys = keys;
        this.filter = filter;
        children = spec.children();
        order = BucketOrder.parse(spec, "_count", true);
        size = options.integer("size", keys instanceof GeoCells ? 10_000 : 10, 1, Integer.MAX_VALUE);
        nodeSize = Math.max(size, options.integer("shard_size", (int) (size * 1.5 + 10), 1, Integer.MAX_VALUE));
        minCount = options.integer("min_doc_count", 1, keys instanceof TermKeys.Plain ? 0 : 1, Integer.MAX_VALUE);

        nodeMinCount = Math.min(minCount, options.integer("shard_min_doc_count", 0, 0, Integer.MAX_VALUE));
        showsErrors = options.flag("show_term_doc_count_error", false);
        options.acceptHints("execution_hint", "collect_mode");
    }

    @Override
    public String typeName() {
        return keys.typeName();
    }

    @Override
    public Aggregator start(Scope scope) throws IOException {
        return new Counter(scope);
    }

    private long errorBound(long lastCount) {
        BucketOrder.Step first = order.steps().getFirst();
        return first.is("_key") && nodeMinCount <= 1
                ? 0
                : first.is("_count") && first.descending() ? lastCount : UNKNOWN_ERROR;
    }

    private static long addErrors(long one, long other) {
        return one == UNKNOWN_ERROR || other == UNKNOWN_ERROR ? UNKNOWN_ERROR : one + other;
    }

    /** A bucket that a node may send. It has the metrics that the order needs, by the position of their step. */
    @SuppressWarnings("ArrayRecordComponent") // Candidates are never compared for equality.
    private record Candidate(long value, long count, double[] metrics) {}

    private final class Counter implements Aggregator {
        private final Series column;
        private final BucketTable table;
        private final Aggregator inner;
        private final Rows rows;
        /** Every value of the field if buckets without documents are wanted too, and otherwise the table itself. */
        private final BucketTable everyValue;

        private final SearchMemory searchMemory;
        private final List<List<String>> metricPaths = order.metricPaths();
        private final Comparator<Candidate> best;

        Counter(Scope scope) throws IOException {
            searchMemory = scope.searchMemory();
            column = keys.open(scope);
            best = order.over(
                    (left, right) -> column.compare(left.value, right.value),
                    Candidate::count,
                    (candidate, path) -> candidate.metrics[metricPaths.indexOf(path)]);
            table = new BucketTable(scope.searchMemory());
            inner = children.start(scope);
            rows = scope.newRows();
            everyValue = minCount > 0 ? table : new BucketTable(scope.searchMemory());
            if (minCount == 0) {
                Batches.feed(
                        scope,
                        scope.everything(),
                        leaf -> everyValue.counting(column.open(leaf), rows, _ -> {}),
                        leaf -> column.countAll(leaf, value -> value, everyValue::add));
            }
        }

        @Override
        public Sink open(LeafReaderContext leaf) throws IOException {
            return table.weighing(leaf, column.open(leaf), rows, inner.open(leaf));
        }

        @Override
        public @Nullable IORunnable shortCut(LeafReaderContext leaf) throws IOException {
            return children.isEmpty() ? column.countAll(leaf, value -> value, table::add) : null;
        }

        @Override
        public void write(int parent, WireWriter out) throws IOException {

            PriorityQueue<Candidate> top = new PriorityQueue<>(best.reversed());
            long total = 0;
            int candidates = 0;
            for (int known : everyValue.within(minCount == 0 ? 0 : parent)) {
                long value = everyValue.key(known);
                if (filter == null || filter.test(column.key(value))) {
                    int bucket = minCount > 0 ? known : table.find(parent, value);
                    total += table.count(bucket);
                    candidates++;
                    Candidate candidate = new Candidate(value, table.count(bucket), metrics(bucket));
                    if (candidate.count >= nodeMinCount
                            && (top.size() < nodeSize || best.compare(candidate, top.peek()) < 0)) {
                        top.add(candidate);
                        if (top.size() > nodeSize) {
                            top.poll();
                        }
                    }
                }
            }
            searchMemory.charge(64L * top.size());
            out.writeNumber(total)
                    .writeNumber(
                            candidates == top.size()
                                    ? 0
                                    : errorBound(top.size() < nodeSize ? nodeMinCount - 1 : top.element().count))
                    .writeNumber(top.size());
            for (Candidate candidate : top) {
                Keys.write(out, column.key(candidate.value));
                // The count is exact for this node.
                table.write(parent, candidate.value, inner, out.writeNumber(0));
            }
        }

        private double[] metrics(int bucket) throws IOException {
            return metricPaths.isEmpty()
                    ? NO_METRICS
                    : MemoryAccount.temporarily(() -> {
                        WireWriter state = new WireWriter(MemoryAccount.current());
                        inner.write(bucket, state);
                        Aggregations.Results results = children.newResults();
                        results.merge(new WireReader(state.toBytes()));
                        return metricPaths.stream().mapToDouble(results::value).toArray();
                    });
        }
    }

    @Override
    public Result newResult() {
        return new Merged();
    }

    private final class Merged implements Result {
        private final Map<Object, Bucket> buckets = new HashMap<>();
        private long total;
        private long error;

        @Override
        public void merge(WireReader in) {
            total += in.readNumber();
            long bound = in.readNumber();
            error = addErrors(error, bound);
            for (int left = in.readIntNumber(); left > 0; left--) {
                Bucket bucket = buckets.computeIfAbsent(
                        keys.widen(requireNonNull(Keys.read(in))), key -> new Bucket(key, children));
                bucket.errorsRuledOut += bound - in.readNumber();
                bucket.merge(in);
            }
        }

        @Override
        public void write(WireWriter out) {
            int limit = Math.max(nodeSize, LEAST_KEPT);
            boolean cuts = buckets.size() > limit;
            List<Bucket> kept = cuts
                    ? buckets.values().stream()
                            .sorted(order.ofResults())
                            .limit(limit)
                            .toList()
                    : List.copyOf(buckets.values());
            out.writeNumber(total)
                    .writeNumber(cuts ? addErrors(error, errorBound(kept.getLast().count)) : error)
                    .writeNumber(kept.size());
            for (Bucket bucket : kept) {
                Keys.write(out, bucket.key);
                bucket.write(out.writeNumber(error - bucket.errorsRuledOut));
            }
        }

        @Override
        public Reduced reduce(Reducing reducing) {
            List<Bucket> top = buckets.values().stream()
                    .filter(bucket -> bucket.count >= minCount)
                    .sorted(order.ofResults())
                    .limit(size)
                    .toList();
            long accounted = Stream.concat(
                            top.stream(), buckets.values().stream().filter(bucket -> bucket.count < minCount))
                    .mapToLong(bucket -> bucket.count)
                    .sum();
            return new Reduced.Several(
                    top.stream()
                            .map(bucket -> reducing.bucket(bucket, label(bucket, reducing)))
                            .toList(),
                    false,
                    keys instanceof GeoCells
                            ? _ -> {}
                            : out -> out.json
                                    .writeNumberProperty(
                                            "doc_count_error_upper_bound", reducing.singleSource ? 0 : error)
                                    .writeNumberProperty("sum_other_doc_count", total - accounted));
        }

        private ReducedBucket.Label label(Bucket bucket, Reducing reducing) {
            ReducedBucket.Label key = keys.label(bucket.key);
            long bound = reducing.singleSource ? 0 : error == UNKNOWN_ERROR ? error : error - bucket.errorsRuledOut;
            return showsErrors
                    ? key.and(out -> out.json.writeNumberProperty("doc_count_error_upper_bound", bound))
                    : key;
        }
    }
}
