package io.cleave.engine.search.aggregation.tree;

import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.support.json.Options;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An aggregation that reads what others have come to. */
public sealed interface PipelineAggregation {
    /** Its {@code buckets_path}, or each of several. */
    List<List<String>> paths();

    /** Learns of the aggregations beside it, by name. */
    default void bind(Function<String, @Nullable Aggregation> siblings) {}

    /** One that sums up the buckets of an aggregation beside it. */
    non-sealed interface Sibling extends PipelineAggregation {
        Reduced summarize(ReducedAggregations siblings);
    }

    /** One that works on the buckets that it lies in. */
    non-sealed interface Parent extends PipelineAggregation {
        /** Returns the buckets to keep, and gives each its own result, if it has one. */
        List<ReducedBucket> apply(List<ReducedBucket> buckets, BiConsumer<ReducedBucket, Reduced> results);
    }

    /** What a bucket without documents, or without a value, counts as. */
    enum GapPolicy {
        SKIP,
        INSERT_ZEROS,
        KEEP_VALUES;

        public static GapPolicy parse(Options options) {
            return options.choice("gap_policy", SKIP);
        }

        /** NaN for a gap that is skipped. */
        public double read(ReducedBucket bucket, List<String> path) {
            double value = bucket.value(path);
            boolean own =
                    path.isEmpty() || Set.of("_count", "_key", "_bucket_count").contains(path.getLast());
            boolean gap = !Double.isFinite(value) || (bucket.count() == 0 && !own && this != KEEP_VALUES);
            return !gap ? value : this == INSERT_ZEROS ? 0 : Double.NaN;
        }
    }

    static List<String> path(Options options) {
        List<String> paths = options.strings("buckets_path");
        if (paths.size() != 1) {
            throw options.refusal("needs one [buckets_path]");
        }
        return BucketPath.parse(paths.getFirst());
    }

    static ValueFormat format(Options options) {
        return ValueFormat.DECIMAL.withPattern(options.string("format"));
    }
}
