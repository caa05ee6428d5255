package io.cleave.engine.search.aggregation.pipeline;

import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.script.Execution;
import io.cleave.engine.script.Script;
import io.cleave.engine.search.aggregation.tree.BucketPath;
import io.cleave.engine.search.aggregation.tree.Figures;
import io.cleave.engine.search.aggregation.tree.PipelineAggregation;
import io.cleave.engine.search.aggregation.tree.Reduced;
import io.cleave.engine.search.aggregation.tree.ReducedBucket;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.engine.support.json.Options;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Runs a script on some values of each bucket: to give it another, or to decide whether it stays. */
public final class BucketScript implements PipelineAggregation.Parent {
    private final Map<String, List<String>> paths = new LinkedHashMap<>();
    private final boolean selects;
    private final Script script;
    private final GapPolicy gaps;
    private final ValueFormat format;

    private static final class Call extends Execution {
        private final Map<String, Object> variables;

        Call(Script script) {
            super(script);
            variables = new HashMap<>(script.params());
        }

        @Override
        protected Map<String, Object> params() {
            return Collections.unmodifiableMap(variables);
        }

        @Nullable
        Object result(boolean truth) {
            return truth ? (Object) runForTruth() : run();
        }
    }

    public BucketScript(Spec spec) {
        Options options = spec.options();
        Object given = options.required("buckets_path");
        switch (given) {
            case Map<?, ?> named ->
                named.forEach((name, path) -> paths.put(name.toString(), BucketPath.parse(String.valueOf(path))));
            case List<?> listed ->
                listed.forEach(path -> paths.put("_value" + paths.size(), BucketPath.parse(String.valueOf(path))));
            default -> paths.put("_value", BucketPath.parse(given.toString()));
        }
        selects = spec.type().equals("bucket_selector");
        script = Script.parse(options.required("script")).checkedFor(Call.class);
        gaps = GapPolicy.parse(options);
        format = selects ? ValueFormat.DECIMAL : PipelineAggregation.format(options);
    }

    @Override
    public List<List<String>> paths() {
        return List.copyOf(paths.values());
    }

    @Override
    public List<ReducedBucket> apply(List<ReducedBucket> buckets, BiConsumer<ReducedBucket, Reduced> results) {
        Call call = new Call(script);
        List<ReducedBucket> kept = new ArrayList<>();
        for (ReducedBucket bucket : buckets) {
            paths.forEach((name, path) -> call.variables.put(name, gaps.read(bucket, path)));
            Object result = !selects && call.variables.containsValue(Double.NaN) ? null : call.result(selects);
            if (!selects && result != null) {
                if (!(result instanceof Number number)) {
                    throw Execution.unexpected("a number", result);
                }
                results.accept(bucket, Figures.of(format, "value", number.doubleValue()));
            }
            if (!selects || Objects.equals(result, true)) {
                kept.add(bucket);
            }
        }
        return kept;
    }
}
