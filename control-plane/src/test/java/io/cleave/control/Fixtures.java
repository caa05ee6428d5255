package io.cleave.control;

import io.cleave.control.operation.Operations;
import io.cleave.control.state.ClusterState;
import io.cleave.control.state.Draft;
import io.cleave.model.definition.Definition;
import io.cleave.model.hash.HashRange;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Node;
import io.cleave.model.topology.Placement;
import io.cleave.model.topology.Shard;
import io.cleave.model.topology.Topology;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Small valid values for tests to build on. */
public final class Fixtures {
    private Fixtures() {}

    public static Node node(String name, String zone) {
        return new Node(name, "folder-of-" + name, "127.0.0.1", 1, 2, zone, Map.of(), true);
    }

    public static Definition definition(int replicas, Map<String, Object> settings) {
        return new Definition(1, replicas, settings, Map.of(), Map.of());
    }

    /** A serving collection whose shards are on these nodes, each primary first. Its id is its name. */
    public static DocumentCollection collection(String name, Map<String, Object> settings, List<List<String>> shards) {
        List<HashRange> ranges = HashRange.ALL.split(shards.size());
        return serving(
                name,
                definition(shards.getFirst().size() - 1, settings),
                IntStream.range(0, shards.size())
                        .mapToObj(shard -> new Placement(ranges.get(shard), shards.get(shard)))
                        .toList());
    }

    public static DocumentCollection serving(String name, Definition definition, List<Placement> layout) {
        return DocumentCollection.create(name, name, definition, layout)
                .withEachShard(shard -> shard.withState(Shard.State.ACTIVE).withInSync(shard.copies()));
    }

    public static Draft draft(List<Node> nodes, List<DocumentCollection> collections) {
        Draft draft = new Draft(ClusterState.of(Topology.founding("cluster"), Operations.NONE), Instant.EPOCH);
        nodes.forEach(draft::put);
        collections.forEach(draft::put);
        return draft;
    }
}
