package io.cleave.model.topology;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * A topology entry that keeps collections from being deleted while a snapshot reads them. It counts only while the node
 * that takes the snapshot is live, so a node that dies holds nothing up.
 */
public record SnapshotHold(
        String snapshotId, String repository, String snapshot, String node, List<String> collectionIds) {
    private static final EntryType<SnapshotHold> ENTRIES = new EntryType<>("snapshot/", SnapshotHold::from);

    public static List<SnapshotHold> allIn(Topology topology) {
        return List.copyOf(ENTRIES.all(topology).values());
    }

    /** A hold that counts on this collection, if there is one. */
    public static Optional<SnapshotHold> on(Topology topology, String collectionId) {
        return allIn(topology).stream()
                .filter(hold -> topology.isLive(hold.node) && hold.collectionIds.contains(collectionId))
                .findFirst();
    }

    private static SnapshotHold from(String snapshotId, Map<String, Object> entry) {
        return new SnapshotHold(
                snapshotId,
                String.valueOf(entry.get("repository")),
                String.valueOf(entry.get("snapshot")),
                String.valueOf(entry.get("node")),
                ((List<?>) entry.getOrDefault("collectionIds", List.of()))
                        .stream().map(String::valueOf).toList());
    }

    public String key() {
        return ENTRIES.key(snapshotId);
    }

    public Map<String, Object> toEntry() {
        return new TreeMap<>(
                Map.of("repository", repository, "snapshot", snapshot, "node", node, "collectionIds", collectionIds));
    }

    public String label() {
        return "the snapshot [%s:%s]".formatted(repository, snapshot);
    }
}
