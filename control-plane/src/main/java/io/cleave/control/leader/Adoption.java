package io.cleave.control.leader;

import io.cleave.control.operation.Goal;
import io.cleave.control.operation.Progress;
import io.cleave.control.operation.Task;
import io.cleave.control.placement.Refusal;
import io.cleave.control.reconcile.ReshardStep;
import io.cleave.control.state.ClusterState;
import io.cleave.control.state.Commit;
import io.cleave.control.state.Draft;
import io.cleave.model.control.ControlProtocol.Offer;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Node;
import io.cleave.model.topology.Shard;
import io.cleave.model.topology.Topology;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Predicate;

/**
 * Takes the newest topology that the nodes hold, in place of one that a restored or emptied database holds.
 *
 * @param hashes of the topology and of every ancestor that some node knows, by version
 * @param commit the first change after it, which also brings the operations in line with it
 */
record Adoption(Topology topology, Map<Long, String> hashes, Commit commit) {
    /**
     * Plans it, or refuses with the reason.
     *
     * @param isAccountedFor whether a node that has offered nothing is known to be behind, or was left out by name
     */
    static Adoption plan(ClusterState stored, List<Offer> offers, Predicate<String> isAccountedFor, Instant now) {
        Offer newest = offers.stream()
                .max(Comparator.comparingLong(offer -> offer.topology().version()))
                .orElseThrow(() -> Refusal.of("no node holds a topology that the database lacks"));
        Topology topology = newest.topology();
        if (topology.version() <= stored.topology().version()
                && !stored.topology().collections().isEmpty()) {
            throw Refusal.of(
                    "the topology of %s is no newer than the database's, but of another history; stop that node, delete the file [topology] in its folder, and start it"
                            .formatted(newest.node()));
        }
        List<String> missing = topology.nodes().values().stream()
                .filter(Node::live)
                .map(Node::name)
                .filter(isAccountedFor
                        .negate()
                        .and(node ->
                                offers.stream().noneMatch(offer -> offer.node().equals(node))))
                .toList();
        if (!missing.isEmpty()) {
            throw Refusal.of("%s may hold a newer topology than %s; start them, or leave them out with without=%s"
                    .formatted(missing, newest.node(), String.join(",", missing)));
        }
        Draft draft = new Draft(ClusterState.of(topology, stored.operations()), now);
        draft.putEntry("adopted", Map.of("version", topology.version(), "at", now.toString()));
        replaceOperations(draft);
        return new Adoption(topology, history(newest, offers), draft.finish());
    }

    private static Map<Long, String> history(Offer newest, List<Offer> offers) {
        Map<Long, String> history = hashes(newest);
        for (Offer offer : offers) {
            hashes(offer).forEach((version, hash) -> {
                if (!offer.topology().clusterId().equals(newest.topology().clusterId())
                        || !history.computeIfAbsent(version, _ -> hash).equals(hash)) {
                    throw Refusal.of("%s and %s hold different histories; stop the one that does not belong here"
                            .formatted(newest.node(), offer.node()));
                }
            });
        }
        return history;
    }

    private static Map<Long, String> hashes(Offer offer) {
        Map<Long, String> hashes = new TreeMap<>(offer.ancestors());
        hashes.put(offer.topology().version(), offer.topology().hash());
        hashes.remove(Topology.NONE.version());
        return hashes;
    }

    /** The stored tasks are from another time. A reshard that the topology shows goes on as a new operation. */
    private static void replaceOperations(Draft draft) {
        for (String id : draft.operations().busyCollectionIds()) {
            for (Task task : draft.operations().queue(id)) {
                draft.put(task.at(new Progress.Failed(
                        ErrorCode.DATABASE_BEHIND, "the database was restored to a time when this was unfinished")));
            }
        }
        String id = "adopted-" + UUID.randomUUID();
        List<Task> reshards = new ArrayList<>();
        for (DocumentCollection collection : draft.topology().collections().values()) {
            if (collection.copyOf() != null) {
                draft.deleteCollection(collection.id());
            } else if (!collection.others().isEmpty()) {
                boolean building = collection.others().getFirst().state() == Shard.State.BUILDING;
                int shards =
                        (building ? collection.cutOver() : collection).owners().size();
                reshards.add(Task.queued(id, collection, new Goal.Shards(shards, null, null))
                        .at(new Progress.Resharding(building ? ReshardStep.BUILD : ReshardStep.CUT_OVER)));
            }
        }
        if (!reshards.isEmpty()) {
            draft.submit(id, "AUTO_SHARD", "the adopted topology was in the middle of it", reshards);
        }
    }
}
