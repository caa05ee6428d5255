package io.cleave.control.placement;

import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Shard;
import io.cleave.model.topology.Topology;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.pcollections.HashTreePMap;
import org.pcollections.PMap;

/** How many cores and primaries each node has. It follows each change, so that no plan counts the whole cluster. */
public final class Load {
    private record Count(int cores, int primaries) {
        static final Count ZERO = new Count(0, 0);
    }

    private final PMap<String, Count> counts;

    private Load(PMap<String, Count> counts) {
        this.counts = counts;
    }

    public static Load of(Stream<Shard> shards) {
        return new Load(HashTreePMap.empty()).plus(shards);
    }

    public static Load of(Topology topology) {
        return of(topology.collections().values().stream().flatMap(DocumentCollection::shards));
    }

    public Load plus(Stream<Shard> shards) {
        return adjusted(shards, 1);
    }

    public Load minus(Stream<Shard> shards) {
        return adjusted(shards, -1);
    }

    public int cores(String node) {
        return counts.getOrDefault(node, Count.ZERO).cores();
    }

    public int primaries(String node) {
        return counts.getOrDefault(node, Count.ZERO).primaries();
    }

    private Load adjusted(Stream<Shard> shards, int sign) {
        Map<String, Count> changed = new HashMap<>();
        shards.forEach(shard -> {
            for (String node : shard.copies()) {
                Count old = changed.getOrDefault(node, counts.getOrDefault(node, Count.ZERO));
                changed.put(
                        node,
                        new Count(old.cores() + sign, old.primaries() + (node.equals(shard.primary()) ? sign : 0)));
            }
        });
        return new Load(counts.plusAll(changed));
    }
}
