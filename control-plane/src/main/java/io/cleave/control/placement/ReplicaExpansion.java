package io.cleave.control.placement;

import io.cleave.model.definition.CollectionSettings;
import io.cleave.model.definition.Definition;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Topology;
import java.time.Duration;
import java.util.function.Function;

/** Sets the number of replicas of a collection that has {@code index.auto_expand_replicas}. */
public final class ReplicaExpansion {
    private ReplicaExpansion() {}

    /**
     * The replicas that give each usable node a copy, within the collection's bounds. A node that is away counts until its
     * copies would be made again elsewhere, so that a restart drops none.
     */
    public static int replicas(Topology topology, Definition definition, Function<String, Duration> silence) {
        return CollectionSettings.AUTO_EXPAND
                .in(definition)
                .map(range -> {
                    Policy policy = Policy.of(definition);
                    return range.replicasOn((int) topology.nodes().values().stream()
                            .filter(node -> node.holdsData() && !DrainedNodes.contains(topology, node.name()))
                            .filter(node ->
                                    node.live() || silence.apply(node.name()).compareTo(policy.repairDelay()) < 0)
                            .filter(node ->
                                    NodeFilter.barring(policy.filters(), node).isEmpty())
                            .count());
                })
                .orElse(definition.replicas());
    }

    public static DocumentCollection fit(
            Topology topology, DocumentCollection collection, Function<String, Duration> silence) {
        Definition old = collection.definition();
        int replicas = replicas(topology, old, silence);
        return replicas == old.replicas() || collection.copyOf() != null
                ? collection
                : collection.withDefinition(old.withSettings(replicas, old.settings()));
    }
}
