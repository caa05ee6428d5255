package io.cleave.node.coordination.catalog;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Health;
import io.cleave.model.topology.Shard;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.Topologies;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The value of {@code wait_for_active_shards}: how many copies of each shard must be able to serve. */
public record ActiveCopies(int count) {
    public static final ActiveCopies PRIMARY = new ActiveCopies(1);
    public static final ActiveCopies ALL = new ActiveCopies(-1);

    /** The {@code _shards} of an answer about whole collections: the copies that are wanted, and those that serve. */
    public static Map<String, Integer> summary(Topology topology, List<DocumentCollection> collections) {
        int wanted = 0;
        int active = 0;
        for (DocumentCollection collection : collections) {
            int copies = collection.definition().replicas() + 1;
            for (Shard shard : collection.owners()) {
                wanted += copies;
                active += Math.min(copies, Health.activeCopies(topology, shard));
            }
        }
        return new TreeMap<>(Map.of("total", wanted, "successful", active, "failed", 0));
    }

    /** Whether the collection came to have these copies in time. */
    public boolean await(Topologies topologies, String collectionId, Deadline deadline) {
        for (Topology topology = topologies.current(); ; ) {
            if (areIn(topology, topology.collection(collectionId))) {
                return true;
            }
            if (deadline.hasPassed()) {
                return false;
            }
            topology = topologies.await(topology.version() + 1, deadline.remaining());
        }
    }

    private boolean areIn(Topology topology, DocumentCollection collection) {
        int needed = equals(ALL) ? collection.definition().replicas() + 1 : count;
        return collection.owners().stream().allMatch(shard -> Health.activeCopies(topology, shard) >= needed);
    }
}
