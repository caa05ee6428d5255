package io.cleave.model.lifecycle;

import io.cleave.model.control.Edit;
import io.cleave.model.topology.Entries;
import io.cleave.model.topology.Topology;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The work of an operation that needs templates or Lucene, and so a data node. The control plane publishes that it
 * should be done, and one node does it and records the outcome. Doing it twice is harmless.
 *
 * @param argument the alias or data stream to roll over, or the number of segments to merge to
 */
public record Chore(String collectionId, String operationId, Kind kind, String argument) {
    /** Each is followed by the collection's id. */
    public static final String ENTRY_PREFIX = "chore/";

    public static final String OUTCOME_PREFIX = "chore-outcome/";

    private static final String OPERATION = "operation";
    private static final String FAILURE = "failure";

    /** What there is to do. */
    public enum Kind {
        ROLLOVER,
        FORCE_MERGE
    }

    /** The chores that have no outcome yet. */
    public static List<Chore> open(Topology topology) {
        return Entries.under(topology, ENTRY_PREFIX).entrySet().stream()
                .map(entry -> new Chore(
                        entry.getKey(),
                        String.valueOf(entry.getValue().get(OPERATION)),
                        Kind.valueOf(String.valueOf(entry.getValue().get("kind"))),
                        String.valueOf(entry.getValue().get("argument"))))
                .filter(chore -> topology.collections().containsKey(chore.collectionId)
                        && chore.outcomeIn(topology).isEmpty())
                .toList();
    }

    public Map<String, Object> toEntry() {
        return new TreeMap<>(Map.of(OPERATION, operationId, "kind", kind.name(), "argument", argument));
    }

    /** The node that leads the collection's first shard, or while that is away the first that is live. */
    public Optional<String> worker(Topology topology) {
        return Stream.concat(
                        Stream.of(topology.collection(collectionId)
                                .owners()
                                .getFirst()
                                .primary()),
                        topology.nodes().keySet().stream())
                .filter(topology::isLive)
                .findFirst();
    }

    /** Records why it failed, or with an empty reason that it is done. */
    public Edit outcome(String failure) {
        return new Edit.PutEntry(
                OUTCOME_PREFIX + collectionId, new TreeMap<>(Map.of(OPERATION, operationId, FAILURE, failure)));
    }

    /** The reason that {@link #outcome} was given, once there is one. */
    public Optional<String> outcomeIn(Topology topology) {
        return Optional.ofNullable(topology.entries().get(OUTCOME_PREFIX + collectionId))
                .filter(entry -> operationId.equals(entry.get(OPERATION)))
                .map(entry -> String.valueOf(entry.get(FAILURE)));
    }
}
