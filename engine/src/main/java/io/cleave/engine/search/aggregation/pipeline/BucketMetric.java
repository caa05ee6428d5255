package io.cleave.engine.search.aggregation.pipeline;

import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.search.aggregation.metric.Moments;
import io.cleave.engine.search.aggregation.metric.Shares;
import io.cleave.engine.search.aggregation.tree.Figures;
import io.cleave.engine.search.aggregation.tree.PipelineAggregation;
import io.cleave.engine.search.aggregation.tree.Reduced;
import io.cleave.engine.search.aggregation.tree.ReducedAggregations;
import io.cleave.engine.search.aggregation.tree.ReducedBucket;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.engine.support.json.Errors;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A metric of one value from each bucket of another aggregation. */
public final class BucketMetric implements PipelineAggregation.Sibling {
    private final String type;
    private final List<String> path;
    private final GapPolicy gaps;
    private final ValueFormat format;
    private final double sigma;
    private final @Nullable Shares shares;

    public BucketMetric(Spec spec) {
        type = spec.type();
        path = PipelineAggregation.path(spec.options());
        gaps = GapPolicy.parse(spec.options());
        format = PipelineAggregation.format(spec.options());
        sigma = type.equals("extended_stats_bucket") ? Moments.sigma(spec) : 0;
        shares = type.equals("percentiles_bucket") ? Shares.percents(spec.options()) : null;
    }

    @Override
    public List<List<String>> paths() {
        return List.of(path);
    }

    @Override
    public Reduced summarize(ReducedAggregations siblings) {
        Reduced found = siblings.named(path.getFirst());
        int steps = 1;
        while (found instanceof Reduced.Single(ReducedBucket bucket) && steps < path.size()) {
            found = bucket.children().named(path.get(steps++));
        }
        if (!(found instanceof Reduced.Several several)) {
            throw Errors.invalid("the [buckets_path] of [%s] must lead to a multi-bucket aggregation, and [%s] does not"
                    .formatted(type, String.join(">", path)));
        }
        List<String> rest = path.subList(steps, path.size());
        List<ReducedBucket> buckets = several.buckets();
        double[] all =
                buckets.stream().mapToDouble(bucket -> gaps.read(bucket, rest)).toArray();
        double[] values = Arrays.stream(all)
                .filter(value -> !Double.isNaN(value))
                .sorted()
                .toArray();
        if (shares != null) {
            return shares.of(
                    percent -> values.length == 0
                            ? Double.NaN
                            : values[(int) Math.round(percent / 100 * (values.length - 1))],
                    format);
        }
        Moments moments = new Moments();
        Arrays.stream(values).forEach(moments::add);
        if (type.contains("stats")) {
            return type.equals("stats_bucket") ? moments.stats(format) : moments.extended(format, sigma);
        }
        double value = moments.stats(format).value(List.of(type.substring(0, type.indexOf('_'))));
        return type.equals("avg_bucket") || type.equals("sum_bucket")
                ? Figures.of(format, "value", value)
                : Figures.of(
                        format,
                        "value",
                        value,
                        "keys",
                        IntStream.range(0, all.length)
                                .filter(i -> all[i] == value)
                                .mapToObj(i -> buckets.get(i).label().name())
                                .toList());
    }
}
