package io.cleave.engine.search.aggregation.pipeline;

import io.cleave.engine.search.aggregation.tree.BucketOrder;
import io.cleave.engine.search.aggregation.tree.BucketPath;
import io.cleave.engine.search.aggregation.tree.PipelineAggregation;
import io.cleave.engine.search.aggregation.tree.Reduced;
import io.cleave.engine.search.aggregation.tree.ReducedBucket;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.engine.search.segment.Keys;
import io.cleave.engine.support.json.Options;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** Sorts the buckets that it lies in, and keeps a page of them. */
public final class BucketSort implements PipelineAggregation.Parent {
    private final List<BucketOrder.Step> steps = new ArrayList<>();
    private final int from;
    private final int size;
    private final GapPolicy gaps;

    public BucketSort(Spec spec) {
        Options options = spec.options();
        for (Object json : options.list("sort")) {
            Options named = Options.of("sort", json instanceof String ? Map.of(json, "asc") : json);
            for (String path : named.keys()) {
                Options step = named.expanded(path, "order");
                steps.add(new BucketOrder.Step(
                        BucketPath.parse(path),
                        step.oneOf("order", "asc", "desc").equals("desc")));
                step.done();
            }
        }
        from = options.integer("from", 0, 0, Integer.MAX_VALUE);
        size = options.integer("size", Integer.MAX_VALUE, 1, Integer.MAX_VALUE);
        gaps = GapPolicy.parse(options);
    }

    @Override
    public List<List<String>> paths() {
        return steps.stream().map(BucketOrder.Step::path).toList();
    }

    @Override
    public List<ReducedBucket> apply(List<ReducedBucket> buckets, BiConsumer<ReducedBucket, Reduced> results) {
        // A composite key is a list, and those come in their own order.
        Map<Object, Integer> places = new HashMap<>();
        buckets.forEach(bucket -> places.put(bucket.key(), places.size()));
        Comparator<ReducedBucket> order = (_, _) -> 0;
        for (BucketOrder.Step step : steps) {
            Comparator<ReducedBucket> ascending = step.is("_key")
                    ? (left, right) -> left.key() instanceof List || left.key() instanceof Integer
                            ? Integer.compare(places.getOrDefault(left.key(), 0), places.getOrDefault(right.key(), 0))
                            : Keys.compare(left.key(), right.key())
                    : Comparator.comparingDouble(bucket -> gaps.read(bucket, step.path()));
            order = order.thenComparing(step.descending() ? ascending.reversed() : ascending);
        }
        return buckets.stream()
                .filter(bucket -> steps.stream()
                        .allMatch(step -> step.is("_key") || !Double.isNaN(gaps.read(bucket, step.path()))))
                .sorted(order)
                .skip(from)
                .limit(size)
                .toList();
    }
}
