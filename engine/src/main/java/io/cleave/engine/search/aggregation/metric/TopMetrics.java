package io.cleave.engine.search.aggregation.metric;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.schema.mapping.Ability;
import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.search.aggregation.tree.Aggregation;
import io.cleave.engine.search.aggregation.tree.Rendering;
import io.cleave.engine.search.aggregation.tree.Scope;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.engine.search.hit.Hit;
import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Some doc values of each bucket's best documents: a {@code top_hits} that is shown in another way. */
public final class TopMetrics implements Aggregation {
    private final List<String> fields = new ArrayList<>();
    private final TopHits hits;
    private final Spec spec;

    public TopMetrics(Spec spec) {
        this.spec = spec;
        for (Object json : Options.asList(spec.options().required("metrics"))) {
            Options metric = Options.of("metrics", json);
            fields.add(metric.requiredString("field"));
            metric.done();
        }
        hits = new TopHits(spec.part(
                "top_hits",
                Options.of(
                        spec.type(),
                        Map.of(
                                "sort",
                                spec.options().required("sort"),
                                "size",
                                spec.options().integer("size", 1, 1, 10),
                                "_source",
                                false,
                                "docvalue_fields",
                                fields))));
    }

    @Override
    public String typeName() {
        return "top_metrics";
    }

    @Override
    public Aggregator start(Scope scope) throws IOException {
        return hits.start(scope);
    }

    @Override
    public Result newResult() {
        TopHits.Merged merged = hits.newResult();
        return new MetricResult() {
            @Override
            public void merge(WireReader in) {
                merged.merge(in);
            }

            @Override
            public void write(WireWriter out) {
                merged.write(out);
            }

            @Override
            public double value(List<String> path) {
                String field = path.isEmpty() && fields.size() == 1 ? fields.getFirst() : String.join(".", path);
                if (!fields.contains(field)) {
                    throw Options.illegal("the path must name one of the metrics " + fields);
                }
                return merged.hits().isEmpty()
                        ? Double.NaN
                        : numberOf(
                                field, metrics(read(merged.hits().getFirst())).get(field));
            }

            @Override
            public void render(Rendering out) {
                out.json.writeArrayPropertyStart("top");
                merged.hits().stream()
                        .map(TopMetrics::read)
                        .forEach(hit -> out.json
                                .writeStartObject()
                                .writePOJOProperty("sort", hit.get("sort"))
                                .writePOJOProperty("metrics", metrics(hit))
                                .writeEndObject());
                out.json.writeEndArray();
            }
        };
    }

    /** A hit shows a date or a boolean as it would be written. */
    private double numberOf(String field, @Nullable Object shown) {
        if (shown == null || shown instanceof Number) {
            return shown instanceof Number number ? number.doubleValue() : Double.NaN;
        }
        MappedField mapped = spec.field(field);
        if (mapped != null
                && mapped.require(Ability.SORT)
                                .format(null, ZoneOffset.UTC, spec.now())
                                .parse(shown)
                        instanceof Number key) {
            return key.doubleValue();
        }
        throw Options.illegal("a path needs a number or a date, and the metric [%s] is neither".formatted(field));
    }

    private static Map<String, Object> read(Hit hit) {
        return Json.readObject(requireNonNull(hit.json()));
    }

    private Map<String, @Nullable Object> metrics(Map<String, Object> hit) {
        Map<String, @Nullable Object> metrics = new LinkedHashMap<>();
        fields.forEach(field -> metrics.put(
                field,
                hit.get("fields") instanceof Map<?, ?> all && all.get(field) instanceof List<?> values
                        ? values.getFirst()
                        : null));
        return metrics;
    }
}
