package io.cleave.model.topology;

import java.util.List;
import java.util.Map;

/**
 * The step from one topology version to the next. It holds only what changed, so its size does not grow with the
 * cluster.
 *
 * @param parentHash the hash of the only topology that this change applies to
 * @param hash the hash of the topology that it makes
 */
public record TopologyChange(
        long version,
        String parentHash,
        String hash,
        List<Node> nodes,
        List<String> removedNodes,
        List<DocumentCollection> collections,
        List<String> deletedCollectionIds,
        Map<String, Map<String, Object>> entries,
        List<String> removedEntries) {
    public TopologyChange {
        nodes = List.copyOf(nodes);
        removedNodes = List.copyOf(removedNodes);
        collections = List.copyOf(collections);
        deletedCollectionIds = List.copyOf(deletedCollectionIds);
        entries = Map.copyOf(entries);
        removedEntries = List.copyOf(removedEntries);
    }
}
