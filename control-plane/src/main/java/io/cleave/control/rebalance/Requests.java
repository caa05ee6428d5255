package io.cleave.control.rebalance;

import io.cleave.control.operation.Goal;
import io.cleave.control.placement.AllocationStrategy;
import io.cleave.control.placement.Survey;
import io.cleave.model.topology.DocumentCollection;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Turns parameters into what an operation is to do. */
final class Requests {
    private enum ScalingStrategy {
        AUTO_SHARD
    }

    /** A request whose parameters are valid. Its goals, by collection id, depend on the cluster of the moment. */
    record Request(String kind, Function<Survey, Map<String, Goal>> goals) {}

    private Requests() {}

    static Request rebalance(Parameters parameters) {
        ScalingStrategy scaling = parameters.requiredChoice("scaling_strategy", ScalingStrategy.class);
        AllocationStrategy allocation = parameters
                .optional("allocation_strategy")
                .map(text -> AllocationStrategy.parse("allocation_strategy", text))
                .orElse(null);
        Optional<String> collections = Optional.of(parameters.required("collection"));
        Goal goal = new Goal.Shards(
                parameters
                        .number("num_shards", 1, DocumentCollection.MAX_SHARDS)
                        .orElseThrow(() -> Parameters.missing("num_shards")),
                allocation);
        return new Request(
                scaling.name(),
                survey -> Names.collections(survey.topology(), collections).stream()
                        .collect(Collectors.toMap(DocumentCollection::id, _ -> goal)));
    }
}
