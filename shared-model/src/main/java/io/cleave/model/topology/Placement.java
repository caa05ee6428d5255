package io.cleave.model.topology;

import io.cleave.model.hash.HashRange;
import java.util.List;
import java.util.Set;

/** Where a planned shard goes. The first node leads. */
public record Placement(HashRange range, List<String> nodes) {
    public Placement {
        nodes = List.copyOf(nodes);
        if (nodes.isEmpty() || Set.copyOf(nodes).size() != nodes.size()) {
            throw new IllegalArgumentException("%s needs distinct nodes, not %s".formatted(range, nodes));
        }
    }

    Shard toShard(int id, Shard.State state, long term, List<Integer> sources) {
        String primary = nodes.getFirst();
        return new Shard(id, range, state, term, primary, Set.copyOf(nodes), Set.of(primary), 0, sources, null);
    }
}
