package io.cleave.control.placement;

import io.cleave.model.topology.Topology;
import java.util.Map;

/** The nodes that take no new cores until they are put back: the keys of one topology entry. */
public final class DrainedNodes {
    public static final String ENTRY = "drained-nodes";

    private DrainedNodes() {}

    public static boolean contains(Topology topology, String node) {
        return topology.entries().getOrDefault(ENTRY, Map.of()).containsKey(node);
    }
}
