package io.cleave.control.decision;

import io.cleave.control.membership.Membership;
import io.cleave.control.operation.Goal;
import io.cleave.control.operation.Progress;
import io.cleave.control.operation.Task;
import io.cleave.control.placement.CopyPlanner;
import io.cleave.control.reconcile.Reshard;
import io.cleave.control.reconcile.ReshardStep;
import io.cleave.control.reconcile.ShardUpkeep;
import io.cleave.control.state.Draft;
import io.cleave.model.control.CoreReport;
import io.cleave.model.error.CleaveException;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Shard;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes collections as far as the reports allow: upkeep first, then their tasks, then their number of replicas. */
public final class Reconciler {
    private static final Logger log = LoggerFactory.getLogger(Reconciler.class);

    private final Draft draft;
    private final Membership membership;
    private final ReshardRunner reshards;

    public Reconciler(Draft draft, Membership membership, Reshard.Limits limits) {
        this.draft = draft;
        this.membership = membership;
        this.reshards = new ReshardRunner(draft, membership, limits);
    }

    /** Looks at these collections, and at those that the draft has touched. */
    public void reconcile(Set<String> collectionIds) {
        Set<String> due = draft.touchedCollectionIds();
        due.addAll(
                draft.touchesEveryCollection() ? draft.topology().collections().keySet() : collectionIds);
        due.removeIf(id -> !draft.topology().collections().containsKey(id));
        for (String id : due) {
            try {
                draft.atomically(_ -> reconcile(id));
            } catch (RuntimeException fault) {
                // One collection's trouble must not stop the failover of the others.
                log.error("cannot reconcile [{}]", collection(id).name(), fault);
            }
        }
    }

    private DocumentCollection reconcile(String id) {
        draft.put(ShardUpkeep.next(collection(id), membership.reports(draft.topology())));
        for (Task task : draft.operations().queue(id)) {
            Task advanced = advance(task);
            draft.put(advanced);
            if (!advanced.hasEnded()) {
                return collection(id);
            }
        }
        draft.put(CopyPlanner.fitReplicas(draft.survey(membership), collection(id)));
        return collection(id);
    }

    private Task advance(Task task) {
        return switch (task.progress()) {
            case Progress.Queued _ -> start(task);
            case Progress.Resharding(ReshardStep step) -> reshards.advance(task, step);
            case Progress.Completed _, Progress.Failed _, Progress.Cancelled _ -> task;
        };
    }

    private Task start(Task task) {
        if (!isKnown(collection(task.collectionId()))) {
            return task;
        }
        try {
            return draft.atomically(_ -> switch (task.goal()) {
                case Goal.Shards goal -> reshards.start(task, goal);
            });
        } catch (CleaveException refusal) {
            return task.at(new Progress.Failed(refusal.code(), refusal.reason()));
        }
    }

    /** A plan needs sizes, so it waits for each live primary to open its core and report. */
    private boolean isKnown(DocumentCollection collection) {
        return collection.owners().stream().allMatch(shard -> {
            CoreReport report = membership.report(shard.primary(), collection.coreOf(shard));
            return !draft.topology().isLive(shard.primary())
                    || (report != null && report.phase() == CoreReport.Phase.FAILED)
                    || (report != null
                            && report.phase() != CoreReport.Phase.STARTING
                            && shard.state() == Shard.State.ACTIVE);
        });
    }

    private DocumentCollection collection(String id) {
        return draft.topology().collection(id);
    }
}
