package io.cleave.engine.search.aggregation;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;

/** The aggregation types, by name. */
final class AggregationTypes {
    private AggregationTypes() {}

    static Aggregation create(Spec spec) {
        return switch (spec.type()) {
            case "terms" -> new TermsAggregation(spec);
            case "histogram", "date_histogram" -> new Histogram(spec);
            case "avg", "sum", "min", "max", "stats", "value_count" -> new Stats(spec.withoutChildren());
            case "filter", "filters", "missing" -> new Filters(spec);
            case "range", "date_range" -> new Ranges(spec);
            case "nested" -> new Nested(spec);
            case "composite" -> new Composite(spec);
            case "top_hits" -> new TopHits(spec.withoutChildren());
            case "cardinality" -> new Cardinality(spec.withoutChildren());
            case "percentiles" -> new Percentiles(spec.withoutChildren());
            default ->
                throw new CleaveException(ErrorCode.PARSING, "Unknown aggregation type [%s]".formatted(spec.type()));
        };
    }
}
