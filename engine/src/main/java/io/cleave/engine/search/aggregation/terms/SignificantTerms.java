package io.cleave.engine.search.aggregation.terms;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.search.aggregation.tree.Bucket;
import io.cleave.engine.search.aggregation.tree.BucketTable;
import io.cleave.engine.search.aggregation.tree.Reduced;
import io.cleave.engine.search.aggregation.tree.ReducedBucket;
import io.cleave.engine.search.aggregation.tree.Reducing;
import io.cleave.engine.search.aggregation.tree.Scope;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.engine.search.aggregation.values.Series;
import io.cleave.engine.search.aggregation.values.Values;
import io.cleave.engine.search.segment.Keys;
import io.cleave.engine.support.json.Options;
import java.io.IOException;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A bucket for each of the terms that are most unusually common in the matches, as against a {@link Background}. */
public final class SignificantTerms extends AllTerms {
    private final TermKeys keys;
    private final @Nullable Predicate<Object> filter;
    private final Background background;
    private final Significance significance;
    private final int size;
    private final int minCount;
    private final int nodeMinCount;

    private record Scored(Bucket bucket, long backgroundCount, double score) {}

    public SignificantTerms(Spec spec) {
        super(spec);
        Options options = spec.options();
        keys = spec.type().equals("significant_text")
                ? new AnalysedText(spec)
                : new TermKeys.Plain(Values.parse(spec, "string"));
        filter = TermFilter.parse(
                spec, keys instanceof TermKeys.Plain(Values values) ? values.format() : ValueFormat.TEXT);
        background = new Background(keys, options.take("background_filter"));
        spec.fields().backgrounds().add(background);
        significance = Significance.parse(options);
        size = options.integer("size", 10, 1, Integer.MAX_VALUE);
        minCount = options.integer("min_doc_count", 3, 0, Integer.MAX_VALUE);
        nodeMinCount = Math.min(minCount, options.integer("shard_min_doc_count", 0, 0, Integer.MAX_VALUE));
        options.acceptHints("execution_hint", "shard_size");
    }

    @Override
    public String typeName() {
        return "sig" + keys.typeName();
    }

    @Override
    TermKeys keys() {
        return keys;
    }

    @Override
    boolean reports(Object key, long count) {
        return count >= nodeMinCount && (filter == null || filter.test(key));
    }

    @Override
    public Aggregator start(Scope scope) throws IOException {
        Series series = keys.open(scope);
        BucketTable table = new BucketTable(scope.searchMemory());
        background.follow(scope, series, table);
        return start(scope, series, table);
    }

    @Override
    Reduced pick(Collection<Bucket> buckets, long documents, Reducing reducing) {
        Background.Counts counts = (Background.Counts) requireNonNull(reducing.backgrounds.get(background));
        Significance.Formula formula = significance.start();
        List<ReducedBucket> best = buckets.stream()
                .filter(bucket -> bucket.count >= minCount)
                .map(bucket -> new Scored(
                        bucket,
                        counts.of(bucket.key),
                        formula.score(
                                (double) bucket.count, (double) documents, (double) counts.of(bucket.key), (double)
                                        counts.documents())))
                .filter(scored -> scored.score > 0)
                .sorted(Comparator.comparingDouble(Scored::score)
                        .reversed()
                        .thenComparing(scored -> scored.bucket.key, Keys::compare))
                .limit(size)
                .map(scored -> reducing.bucket(
                        scored.bucket,
                        keys.label(scored.bucket.key)
                                .and(out -> out.json
                                        .writeNumberProperty("score", scored.score)
                                        .writeNumberProperty("bg_count", scored.backgroundCount))))
                .toList();
        return new Reduced.Several(
                best,
                false,
                out -> out.json
                        .writeNumberProperty("doc_count", documents)
                        .writeNumberProperty("bg_count", counts.documents()));
    }
}
