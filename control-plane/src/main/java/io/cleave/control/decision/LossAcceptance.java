package io.cleave.control.decision;

import io.cleave.control.membership.Membership;
import io.cleave.control.operation.Progress;
import io.cleave.control.operation.Task;
import io.cleave.control.placement.CopyPlanner;
import io.cleave.control.placement.Refusal;
import io.cleave.control.placement.ShardNumbers;
import io.cleave.control.reconcile.ReshardStep;
import io.cleave.control.state.Draft;
import io.cleave.model.control.CoreReport;
import io.cleave.model.topology.CollectionMarks;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Shard;
import io.cleave.model.topology.Topology;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Brings back a shard that has no in-sync copy left, at the price of the writes that only those copies held. */
public final class LossAcceptance {
    private final Draft draft;
    private final Membership membership;
    private final DocumentCollection collection;
    private final Shard lost;

    /** The loss that keeps the shard of this number from serving: its own, or that of a shard which it replaces. */
    public LossAcceptance(Draft draft, Membership membership, DocumentCollection collection, int number) {
        this.draft = draft;
        this.membership = membership;
        this.collection = collection;
        Shard owner = ShardNumbers.shard(collection, number);
        this.lost = Stream.concat(
                        Stream.of(owner),
                        collection.others().stream()
                                .filter(other -> owner.sources().contains(other.id())))
                .filter(shard -> !draft.topology().isLed(shard))
                .findFirst()
                .orElseThrow(() -> Refusal.of("shard %d of [%s] is not lost: its primary serves on %s"
                        .formatted(number, collection.name(), owner.primary())));
        for (Task task : draft.operations().queue(collection.id())) {
            if (!task.progress().equals(new Progress.Resharding(ReshardStep.CUT_OVER))
                    && !task.progress().equals(new Progress.Resharding(ReshardStep.REPLICATE))) {
                throw Refusal.of("operation [%s] is unfinished on [%s]; cancel it first"
                        .formatted(task.operationId(), collection.name()));
            }
        }
    }

    /** The nodes that hold a copy which is out of sync, but can be opened. */
    public List<String> staleCopies() {
        // A new shard may have read further in a retired one's log than any stale copy goes.
        return lost.copies().stream()
                .filter(node -> lost.state().ownsRange() && draft.topology().isLive(node))
                .filter(node -> {
                    CoreReport report = membership.report(node, collection.coreOf(lost));
                    return report != null && report.phase() == CoreReport.Phase.REPLICATING;
                })
                .toList();
    }

    public void restartFrom(String node) {
        if (!staleCopies().contains(node)) {
            throw Refusal.of("%s holds no copy to start from; the nodes that do are %s".formatted(node, staleCopies()));
        }
        draft.put(collection.withEachShard(shard -> shard.equals(lost) ? shard.restartFrom(node) : shard));
        tellFollowers();
    }

    public void restartEmpty() {
        List<String> nodes = CopyPlanner.create(draft.survey(membership), collection.name(), 1, collection.definition())
                .getFirst()
                .nodes();
        draft.put(collection.withoutLost(lost, nodes));
        tellFollowers();
    }

    private void tellFollowers() {
        Topology topology = draft.topology();
        Map<String, Object> losses = new TreeMap<>(topology.entries().getOrDefault(CollectionMarks.LOSSES, Map.of()));
        losses.keySet().retainAll(topology.collections().keySet());
        losses.put(collection.id(), CollectionMarks.losses(collection.id(), topology) + 1);
        draft.putEntry(CollectionMarks.LOSSES, losses);
    }
}
