package io.cleave.node.storage.index;

import io.cleave.engine.schema.mapping.Indexing;
import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.node.cluster.topology.ControlPlane;
import io.cleave.node.cluster.topology.Topologies;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.stereotype.Component;

/** The compiled mapping of each generation of each collection, kept while the topology remembers it. */
@Component
public final class Mappings {
    private record Name(String collectionId, int generation) {}

    private final Topologies topologies;
    private final ControlPlane controlPlane;
    private final Map<Name, TrackedMapping> tracked = new ConcurrentHashMap<>();

    public Mappings(Topologies topologies, ControlPlane controlPlane) {
        this.topologies = topologies;
        this.controlPlane = controlPlane;
        topologies.onChange(topology -> tracked.keySet().removeIf(name -> {
            DocumentCollection collection = topology.collections().get(name.collectionId);
            return collection == null || collection.definitionOf(name.generation) == null;
        }));
    }

    /** The mapping of the collection's owners, at this version or a later one. */
    public Mapping of(DocumentCollection collection) {
        return track(collection, collection.generations().current()).atLeast(collection);
    }

    /** The mapping that a shard was indexed under, even if a remap has replaced the shard since. */
    public Mapping of(DocumentCollection collection, int shard) {
        return track(collection, collection.generations().of(shard)).atLeast(collection);
    }

    public Indexing indexing(DocumentCollection collection, int shard) {
        return track(collection, collection.generations().of(shard));
    }

    private TrackedMapping track(DocumentCollection collection, int generation) {
        Name name = new Name(collection.id(), generation);
        TrackedMapping known = tracked.get(name);
        return known != null
                ? known
                : tracked.computeIfAbsent(
                        name, _ -> new TrackedMapping(topologies, controlPlane, collection, generation));
    }
}
