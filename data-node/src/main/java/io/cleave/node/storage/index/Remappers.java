package io.cleave.node.storage.index;

import io.cleave.engine.schema.mapping.Indexing;
import io.cleave.model.definition.Remap;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Generations;
import io.cleave.node.cluster.topology.Topologies;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** The remapper of each remap that is under way. */
@Component
public final class Remappers {
    private record Name(String collectionId, int generation) {}

    private final Mappings mappings;
    private final IndexingBudget budget;
    private final Remapper.Pipelines pipelines;
    private final Map<Name, Remapper> running = new ConcurrentHashMap<>();

    public Remappers(Topologies topologies, Mappings mappings, IndexingBudget budget, Remapper.Pipelines pipelines) {
        this.mappings = mappings;
        this.budget = budget;
        this.pipelines = pipelines;
        topologies.onChange(topology -> running.keySet().removeIf(name -> {
            DocumentCollection collection = topology.collections().get(name.collectionId);
            Generations.Incoming incoming =
                    collection == null ? null : collection.generations().incoming();
            return incoming == null || incoming.generation() != name.generation;
        }));
    }

    /** The one that takes this shard's documents into a new generation, if a remap is replacing the shard. */
    public @Nullable Remapper after(DocumentCollection collection, int shard) {
        Generations.Incoming incoming = collection.generations().after(shard);
        return incoming == null
                ? null
                : running.computeIfAbsent(
                        new Name(collection.id(), incoming.generation()),
                        _ -> of(
                                incoming.remap(),
                                collection.name(),
                                mappings.indexing(collection, incoming.generation())));
    }

    public Remapper of(Remap remap, String collection, Indexing indexing) {
        return new Remapper(
                indexing, budget, remap.pipeline() == null ? null : pipelines.compile(remap.pipeline(), collection));
    }
}
