package io.cleave.engine.search.aggregation.tree;

import io.cleave.engine.search.segment.Keys;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.memory.MemoryAccount;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToDoubleBiFunction;
import java.util.function.ToLongFunction;

/** The {@code order} of buckets. The key breaks ties. */
public record BucketOrder(List<Step> steps) {
    /** The {@code path} is {@code _key}, {@code _count}, or the names that lead to a metric. */
    public record Step(List<String> path, boolean descending) {
        public boolean is(String name) {
            return path.getFirst().equals(name);
        }
    }

    public static BucketOrder parse(Spec spec, String defaultName, boolean defaultDescending) {
        List<Step> steps = new ArrayList<>();
        for (Object json : spec.options().list("order")) {
            Options options = Options.of("order", json);
            for (String path : options.keys()) {
                List<String> parts = BucketPath.parse(path);
                steps.add(new Step(parts, options.oneOf(path, "asc", "desc").equals("desc")));
                if (!steps.getLast().is("_key") && !steps.getLast().is("_count")) {
                    var _ = MemoryAccount.temporarily(
                            () -> spec.children().newResults().value(parts));
                }
            }
        }
        return new BucketOrder(steps.isEmpty() ? List.of(new Step(List.of(defaultName), defaultDescending)) : steps);
    }

    public List<List<String>> metricPaths() {
        return steps.stream()
                .filter(step -> !step.is("_key") && !step.is("_count"))
                .map(Step::path)
                .toList();
    }

    /** Compares buckets in any form. One whose metric has no value comes last. */
    public <B> Comparator<B> over(
            Comparator<B> keys, ToLongFunction<B> count, ToDoubleBiFunction<B, List<String>> metric) {
        Comparator<B> order = keys;
        for (Step step : steps.reversed()) {
            Comparator<B> ascending = step.is("_key")
                    ? keys
                    : step.is("_count")
                            ? Comparator.comparingLong(count)
                            : Comparator.comparingDouble(bucket -> {
                                double value = metric.applyAsDouble(bucket, step.path);
                                return Double.isNaN(value) && step.descending ? Double.NEGATIVE_INFINITY : value;
                            });
            order = (step.descending ? ascending.reversed() : ascending).thenComparing(order);
        }
        return order;
    }

    public Comparator<Bucket> ofResults() {
        return over((left, right) -> Keys.compare(left.key, right.key), bucket -> bucket.count, Bucket::value);
    }
}
