package io.cleave.control.placement;

import static java.util.Objects.requireNonNull;

import io.cleave.model.control.CoreReport;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Node;
import io.cleave.model.topology.Shard;
import io.cleave.model.topology.Topology;
import java.util.stream.Stream;

/** All that a plan is made from. */
public record PlanInput(Topology topology, Load load, Usage usage) {
    public ClusterSettings settings() {
        return ClusterSettings.of(topology);
    }

    /** The size of a shard's primary or, failing that, of a copy that is in sync. */
    public CoreReport.Size size(DocumentCollection collection, Shard shard) {
        return Stream.concat(Stream.of(shard.primary()), shard.inSync().stream())
                .flatMap(node -> Stream.ofNullable(usage.size(node, collection.coreOf(shard))))
                .findFirst()
                .orElse(CoreReport.Size.EMPTY);
    }

    Node node(String name) {
        return requireNonNull(topology.nodes().get(name), name);
    }

    String zoneOf(String node) {
        return node(node).zone();
    }
}
