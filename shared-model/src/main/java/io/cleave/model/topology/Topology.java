package io.cleave.model.topology;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pcollections.TreePMap;
import org.pcollections.TreePSet;

/**
 * Everything that the processes of a cluster agree on. Versions share structure, so a change costs only what it touches.
 *
 * @param hash identifies this version and, through its parents, its whole history
 * @param nodes by name
 * @param collections by id
 * @param collectionIds by collection name
 * @param deletedCollectionIds the explicit records that let a node delete a collection's cores
 * @param entries cluster-wide JSON values that belong to no collection, by a key such as {@code template/logs}
 */
public record Topology(
        String clusterId,
        long version,
        String hash,
        Map<String, Node> nodes,
        Map<String, DocumentCollection> collections,
        Map<String, String> collectionIds,
        Set<String> deletedCollectionIds,
        Map<String, Map<String, Object>> entries) {

    /** What a node holds before it has joined a cluster. */
    public static final Topology NONE = founding("", 0);

    public Topology {
        nodes = persistent(nodes);
        collections = persistent(collections);
        collectionIds = persistent(collectionIds);
        deletedCollectionIds = persistent(deletedCollectionIds);
        entries = persistent(entries);
    }

    /** The first version of a new cluster. */
    public static Topology founding(String clusterId) {
        return founding(clusterId, 1);
    }

    private static Topology founding(String clusterId, long version) {
        return new Topology(clusterId, version, clusterId, Map.of(), Map.of(), Map.of(), Set.of(), Map.of());
    }

    private static <V> TreePMap<String, V> persistent(Map<String, V> map) {
        return map instanceof TreePMap<String, V> shared ? shared : TreePMap.from(map);
    }

    private static TreePSet<String> persistent(Set<String> set) {
        return set instanceof TreePSet<String> shared ? shared : TreePSet.from(set);
    }

    /** The collections that users see, by name: all but the copies that are still being made. */
    public List<DocumentCollection> published() {
        return collectionIds.values().stream().map(this::collection).toList();
    }

    public @Nullable DocumentCollection named(String name) {
        String id = collectionIds.get(name);
        return id == null ? null : collections.get(id);
    }

    /** The collection with this id, for a request that was resolved to it under an earlier version. */
    public DocumentCollection collection(String id) {
        DocumentCollection collection = collections.get(id);
        if (collection == null) {
            throw new CleaveException(ErrorCode.INDEX_NOT_FOUND, "the index with uuid [%s] was deleted".formatted(id));
        }
        return collection;
    }

    public @Nullable Shard shard(CoreId core) {
        DocumentCollection collection = collections.get(core.collectionId());
        return collection == null ? null : collection.shard(core.shard());
    }

    public boolean isLive(String node) {
        Node known = nodes.get(node);
        return known != null && known.live();
    }

    /** Whether the shard's primary is on a live node, and has not failed there. */
    public boolean isLed(Shard shard) {
        return isLive(shard.primary()) && shard.fault() == null;
    }

    /** The next version. A change made for any other history is refused. */
    public Topology apply(TopologyChange change) {
        if (change.version() != version + 1 || !change.parentHash().equals(hash)) {
            throw new IllegalArgumentException("topology %d (parent %s) does not descend from %d (%s)"
                    .formatted(change.version(), change.parentHash(), version, hash));
        }
        TreePMap<String, Node> newNodes = persistent(nodes).minusAll(change.removedNodes());
        for (Node node : change.nodes()) {
            newNodes = newNodes.plus(node.name(), node);
        }
        TreePMap<String, DocumentCollection> newCollections = persistent(collections);
        TreePMap<String, String> newIds = persistent(collectionIds);
        // All the old names go first, since one change can hand a name from one collection to another.
        List<String> changedIds = Stream.concat(
                        change.deletedCollectionIds().stream(),
                        change.collections().stream().map(DocumentCollection::id))
                .toList();
        for (String id : changedIds) {
            DocumentCollection old = collections.get(id);
            if (old != null && old.copyOf() == null) {
                newIds = newIds.minus(old.name());
            }
        }
        newCollections = newCollections.minusAll(change.deletedCollectionIds());
        for (DocumentCollection collection : change.collections()) {
            newCollections = newCollections.plus(collection.id(), collection);
            if (collection.copyOf() == null) {
                newIds = newIds.plus(collection.name(), collection.id());
            }
        }
        return new Topology(
                clusterId,
                change.version(),
                change.hash(),
                newNodes,
                newCollections,
                newIds,
                persistent(deletedCollectionIds).plusAll(change.deletedCollectionIds()),
                persistent(entries).minusAll(change.removedEntries()).plusAll(change.entries()));
    }
}
