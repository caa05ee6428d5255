package io.cleave.control.decision;

import io.cleave.control.state.Draft;
import io.cleave.model.hash.HashRange;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Topology;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What the autopilot has done about one collection's load, so that it can undo that and nothing else. Loads are in processors,
 * as they were at the time.
 *
 * @param nextShardId the collection's after the autopilot's last reshard; any other shows that somebody else has resharded it
 * @param splits by range, the load of each shard that it has split
 * @param addedReplicas how many of the collection's {@code replicas} it has added, for this {@code searchLoad}
 */
record Reliefs(int nextShardId, Map<HashRange, Double> splits, int replicas, int addedReplicas, double searchLoad) {
    static final String ENTRY = "autopilot-reliefs";

    /** Without whatever an operator has overruled since. */
    static Reliefs of(Topology topology, DocumentCollection collection) {
        Map<?, ?> stored =
                topology.entries().getOrDefault(ENTRY, Map.of()).get(collection.id()) instanceof Map<?, ?> found
                        ? found
                        : Map.of();
        Map<HashRange, Double> splits = new HashMap<>();
        if (number(stored.get("nextShardId")) == collection.nextShardId()
                && stored.get("splits") instanceof Map<?, ?> ranges) {
            ranges.forEach((range, load) -> splits.put(HashRange.parse(range.toString()), number(load)));
        }
        int replicas = collection.definition().replicas();
        int added = number(stored.get("replicas")) == replicas ? (int) number(stored.get("addedReplicas")) : 0;
        return new Reliefs(collection.nextShardId(), splits, replicas, added, number(stored.get("searchLoad")));
    }

    private static double number(@Nullable Object json) {
        return json instanceof Number number ? number.doubleValue() : 0;
    }

    /** A piece of a shard that was split before is merged along with the rest of that. */
    Reliefs afterSplitting(HashRange range, double load) {
        Map<HashRange, Double> more = new HashMap<>(splits);
        more.merge(
                splits.keySet().stream()
                        .filter(whole -> whole.contains(range))
                        .findAny()
                        .orElse(range),
                load,
                Math::max);
        return new Reliefs(nextShardId, more, replicas, addedReplicas, searchLoad);
    }

    Reliefs afterMerging(HashRange range) {
        Map<HashRange, Double> fewer = new HashMap<>(splits);
        fewer.remove(range);
        return new Reliefs(nextShardId, fewer, replicas, addedReplicas, searchLoad);
    }

    Reliefs afterAdding(int more, double load) {
        return new Reliefs(nextShardId, splits, replicas + more, addedReplicas + more, load);
    }

    /** {@code newShards} are those of the operation that starts now. */
    void store(Draft draft, String collectionId, int newShards) {
        if (splits.isEmpty() && addedReplicas == 0) {
            draft.removeFromEntry(ENTRY, collectionId);
            return;
        }
        Map<String, Object> ranges = new TreeMap<>();
        splits.forEach((range, load) -> ranges.put(range.toString(), load));
        draft.putInEntry(
                ENTRY,
                collectionId,
                new TreeMap<>(Map.of(
                        "nextShardId", nextShardId + newShards,
                        "splits", ranges,
                        "replicas", replicas,
                        "addedReplicas", addedReplicas,
                        "searchLoad", searchLoad)));
    }
}
