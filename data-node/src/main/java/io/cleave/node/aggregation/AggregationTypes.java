package io.cleave.node.aggregation;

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
            default ->
                throw new CleaveException(ErrorCode.PARSING, "Unknown aggregation type [%s]".formatted(spec.type()));
        };
    }
}
