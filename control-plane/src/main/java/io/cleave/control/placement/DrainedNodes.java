package io.cleave.control.placement;

import io.cleave.model.topology.Node;
import io.cleave.model.topology.Topology;
import java.util.List;
import java.util.Map;

/** The nodes that take no new cores until they are put back: the keys of one topology entry. */
public final class DrainedNodes {
    public static final String ENTRY = "drained-nodes";

    private DrainedNodes() {}

    public static boolean contains(Topology topology, String node) {
        return topology.entries().getOrDefault(ENTRY, Map.of()).containsKey(node);
    }

    /** The nodes that may give and take cores: live data nodes that are not drained. */
    public static List<String> open(Topology topology) {
        return topology.nodes().values().stream()
                .filter(node -> node.live() && node.holdsData() && !contains(topology, node.name()))
                .map(Node::name)
                .toList();
    }
}
