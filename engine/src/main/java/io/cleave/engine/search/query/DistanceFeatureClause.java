package io.cleave.engine.search.query;

import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.schema.mapping.Measurable;
import io.cleave.engine.support.json.Options;
import org.apache.lucene.search.Query;

/** The {@code distance_feature} query. */
record DistanceFeatureClause(String field, Object origin, String pivot) implements FieldClause {
    static Clause read(Options options) {
        return new DistanceFeatureClause(
                options.requiredString("field"), options.required("origin"), options.requiredString("pivot"));
    }

    @Override
    public Query build(MappedField mapped, QueryContext context) {
        return mapped.offering(Measurable.class, "distance_feature").nearnessTo(origin, pivot, context.now());
    }
}
