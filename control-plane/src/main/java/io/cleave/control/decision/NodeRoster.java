package io.cleave.control.decision;

import io.cleave.control.membership.Membership;
import io.cleave.control.operation.Task;
import io.cleave.control.placement.DrainedNodes;
import io.cleave.control.placement.Move;
import io.cleave.control.placement.Refusal;
import io.cleave.control.placement.ShardNumbers;
import io.cleave.control.state.Draft;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Node;
import io.cleave.model.topology.Topology;
import java.util.List;

/** Changes which nodes the cluster has, and which of them take cores. */
public final class NodeRoster {
    private final Draft draft;
    private final Membership membership;

    public NodeRoster(Draft draft, Membership membership) {
        this.draft = draft;
        this.membership = membership;
    }

    /** Lists the nodes as they have been heard, or not heard. */
    public void update() {
        for (Node node : membership.corrections(draft.topology())) {
            if (!draft.topology().nodes().containsKey(node.name())) {
                Autopilot.noteNewcomer(draft, node.name());
            }
            draft.put(node);
        }
    }

    /** Lets a drained node take cores again. */
    public void putBack(String node) {
        if (DrainedNodes.contains(draft.topology(), node)) {
            draft.removeFromEntry(DrainedNodes.ENTRY, node);
            Autopilot.noteNewcomer(draft, node);
        }
    }

    /** Forgets a drained or dead node. A dead node's replicas are made again elsewhere. */
    public void remove(String node) {
        Topology topology = draft.topology();
        if (topology.isLive(node)
                && (!DrainedNodes.contains(topology, node)
                        || draft.survey(membership).load().cores(node) > 0)) {
            throw Refusal.of(
                    "%s is live and not drained of its cores; run REPLACE without dest_node first".formatted(node));
        }
        for (DocumentCollection collection : topology.collections().values()) {
            if (collection.shards().anyMatch(shard -> shard.copies().contains(node))) {
                draft.put(without(node, collection));
            }
        }
        draft.removeNode(node);
        draft.removeFromEntry(Autopilot.NEWCOMERS, node);
        draft.removeFromEntry(DrainedNodes.ENTRY, node);
        if (topology.isLive(node)) {
            draft.putInEntry(
                    Membership.REMOVED_BOOTS,
                    node,
                    membership
                            .bootOf(node)
                            .orElseThrow(() -> Refusal.of(
                                    "%s has not reported since this control plane started; try again in a moment"
                                            .formatted(node))));
        }
    }

    private DocumentCollection without(String node, DocumentCollection collection) {
        List<Task> queue = draft.operations().queue(collection.id());
        if (!queue.isEmpty()) {
            throw Refusal.of("%s holds a core of [%s], on which operation [%s] runs; cancel that, or wait for it"
                    .formatted(node, collection.name(), queue.getFirst().operationId()));
        }
        if (collection.copyOf() != null) {
            throw Refusal.of("%s holds a core of [%s], which is being made; cancel that, or wait for it"
                    .formatted(node, collection.name()));
        }
        return collection.withEachShard(shard -> {
            if (shard.primary().equals(node)) {
                throw Refusal.of(
                        "%s holds the only usable copy of %s; bring it back, or give that shard up with ACCEPTLOSS"
                                .formatted(node, ShardNumbers.describe(collection, shard.id())));
            }
            return shard.copies().contains(node) ? Move.without(node, shard) : shard;
        });
    }
}
