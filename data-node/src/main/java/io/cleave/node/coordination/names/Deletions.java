package io.cleave.node.coordination.names;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Topology;

/** Tells whether a collection that some work began with has been deleted since, whatever has its name by now. */
public final class Deletions {
    private Deletions() {}

    /** A collection whose name another has taken over counts as deleted. */
    public static boolean isDeleted(Topology topology, DocumentCollection collection) {
        return !collection.id().equals(topology.collectionIds().get(collection.name()));
    }

    public static void requireNotDeleted(Topology topology, DocumentCollection collection) {
        if (isDeleted(topology, collection)) {
            throw new CleaveException(
                    ErrorCode.INDEX_NOT_FOUND,
                    "no such index [%s]: it was deleted or replaced meanwhile".formatted(collection.name()));
        }
    }
}
