package io.cleave.node.coordination.documents;

import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Topology;
import io.cleave.node.coordination.names.Deletions;
import java.util.HashMap;
import java.util.Map;

/**
 * The collection that each name has led to in one task. Once that one is deleted, the task's writes to the name fail:
 * they neither create it again nor reach another that has taken the name. One thread at a time may use it.
 */
public final class Bindings {
    private final Map<String, DocumentCollection> byName = new HashMap<>();

    /** An alias may move on to another collection, as it does at a rollover. */
    public void bind(String name, DocumentCollection collection) {
        byName.put(name, collection);
    }

    boolean has(String name) {
        return byName.containsKey(name);
    }

    void requireIntact(Topology topology, String name) {
        DocumentCollection bound = byName.get(name);
        if (bound != null) {
            Deletions.requireNotDeleted(topology, bound);
        }
    }
}
