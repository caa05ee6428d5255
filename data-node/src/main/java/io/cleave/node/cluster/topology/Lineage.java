package io.cleave.node.cluster.topology;

import io.cleave.model.topology.Topology;
import io.cleave.model.topology.TopologyChange;
import java.util.Map;
import org.pcollections.TreePMap;

/**
 * A topology and the hashes of its recent ancestors, by version. They let a node vouch to a peer that its topology
 * descends from the peer's.
 */
record Lineage(Topology topology, Map<Long, String> ancestors) {
    private static final int ANCESTORS_KEPT = 2048;

    Lineage {
        ancestors = persistent(ancestors);
    }

    static Lineage of(Topology topology) {
        return new Lineage(topology, Map.of());
    }

    private static TreePMap<Long, String> persistent(Map<Long, String> map) {
        return map instanceof TreePMap<Long, String> shared ? shared : TreePMap.from(map);
    }

    Lineage apply(TopologyChange change) {
        return followedBy(topology.apply(change));
    }

    Lineage followedBy(Topology descendant) {
        TreePMap<Long, String> known = persistent(ancestors).plus(topology.version(), topology.hash());
        return new Lineage(descendant, known.size() > ANCESTORS_KEPT ? known.minusFirstEntry() : known);
    }

    boolean descendsFrom(long version, String hash) {
        return hash.equals(ancestors.get(version));
    }
}
