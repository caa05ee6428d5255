package io.cleave.model.topology;

import java.util.Map;

/** What the topology's entries say about a collection, where nodes and the control plane must both know it. */
public final class CollectionMarks {
    /** The entry that holds, by name, the id of each collection that was displaced to that name. */
    public static final String DISPLACED = "displaced-collections";

    /** With a collection's id, the key of the entry that makes it a follower. */
    public static final String FOLLOWER = "follower/";

    /** The entry that holds, by a collection's id, how many losses of its shards have been accepted. */
    public static final String LOSSES = "accepted-losses";

    private CollectionMarks() {}

    public static int losses(String collectionId, Topology topology) {
        return topology.entries().getOrDefault(LOSSES, Map.of()).get(collectionId) instanceof Number count
                ? count.intValue()
                : 0;
    }

    /** Whether a replacement or a rollback gave the collection its name. */
    public static boolean wasDisplaced(DocumentCollection collection, Topology topology) {
        return collection
                .id()
                .equals(topology.entries().getOrDefault(DISPLACED, Map.of()).get(collection.name()));
    }

    public static boolean isFollower(DocumentCollection collection, Topology topology) {
        return topology.entries().containsKey(FOLLOWER + collection.id());
    }
}
