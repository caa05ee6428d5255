package io.cleave.control.decision;

import io.cleave.control.membership.Membership;
import io.cleave.control.operation.Goal;
import io.cleave.control.operation.Progress;
import io.cleave.control.operation.Task;
import io.cleave.control.placement.CopyPlanner;
import io.cleave.control.placement.Plan;
import io.cleave.control.placement.Refusal;
import io.cleave.control.placement.ReplicaExpansion;
import io.cleave.control.placement.ShardNumbers;
import io.cleave.control.reconcile.Reshard;
import io.cleave.control.reconcile.ReshardStep;
import io.cleave.control.reconcile.ShardUpkeep;
import io.cleave.control.state.Draft;
import io.cleave.model.control.CoreReport;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Shard;
import io.cleave.model.topology.SnapshotHold;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes collections as far as the reports allow: upkeep first, then their tasks, then their number of replicas. */
public final class Reconciler {
    private static final Logger log = LoggerFactory.getLogger(Reconciler.class);

    private final Draft draft;
    private final Membership membership;
    private final Reshard.Limits limits;
    private final MoveRunner moves;

    public Reconciler(Draft draft, Membership membership, Reshard.Limits limits) {
        this.draft = draft;
        this.membership = membership;
        this.limits = limits;
        this.moves = new MoveRunner(draft, membership, limits.nodeAbsence());
    }

    /** Looks at these collections, and at those that the draft has touched. */
    public void reconcile(Set<String> collectionIds) {
        Set<String> due = draft.touchedCollectionIds();
        due.addAll(
                draft.touchesEveryCollection() ? draft.topology().collections().keySet() : collectionIds);
        due.removeIf(id -> !draft.topology().collections().containsKey(id));
        // The task that makes a copy belongs to the copy's source.
        due.addAll(due.stream()
                .flatMap(id -> Stream.ofNullable(collection(id).copyOf()))
                .toList());
        due.forEach(this::reconcileOrLog);
        // A move that has ended may have made room for another collection's.
        draft.operations().busyCollectionIds().stream()
                .takeWhile(_ -> moves.hasRoomLeft())
                .forEach(this::reconcileOrLog);
    }

    /** One collection's trouble must not stop the failover of the others. */
    private void reconcileOrLog(String id) {
        try {
            // Another collection's task may just have deleted this one.
            if (draft.topology().collections().containsKey(id)) {
                draft.atomically(_ -> reconcile(id));
            }
        } catch (RuntimeException fault) {
            log.error("cannot reconcile [{}]", collection(id).name(), fault);
        }
    }

    private DocumentCollection reconcile(String id) {
        draft.put(ShardUpkeep.next(collection(id), membership.reports(draft.topology())));
        for (Task task : draft.operations().queue(id)) {
            Task started = task.progress() instanceof Progress.Queued ? start(task) : task;
            Task advanced = started.at(advance(started));
            draft.put(advanced);
            if (advanced.progress() instanceof Progress.Delegated) {
                // A merge can take hours, and does not mind if a lost replica is replaced meanwhile.
                break;
            }
            if (!advanced.hasEnded()) {
                return collection(id);
            }
        }
        draft.put(
                ReplicaExpansion.fit(draft.topology(), collection(id), membership.reports(draft.topology())::silence));
        DocumentCollection before = collection(id);
        draft.put(CopyPlanner.replaceLost(
                draft.survey(membership), before, membership.reports(draft.topology())::silence));
        if (!before.equals(collection(id))) {
            noteLosers(before, collection(id));
        }
        draft.put(CopyPlanner.fitReplicas(draft.survey(membership), collection(id)));
        return collection(id);
    }

    /** A node whose cores were made again elsewhere is filled like a new one when it returns. */
    private void noteLosers(DocumentCollection before, DocumentCollection after) {
        for (Shard shard : before.owners()) {
            Shard now = after.shard(shard.id());
            shard.copies().stream()
                    .filter(node -> now != null
                            && !now.copies().contains(node)
                            && !draft.topology().isLive(node))
                    .forEach(node -> Autopilot.noteNewcomer(draft, node));
        }
    }

    private Task start(Task task) {
        if (!Planning.hasSizes(collection(task.collectionId()), draft.topology(), membership)) {
            return task;
        }
        try {
            DocumentCollection collection = task.goal().prepared(collection(task.collectionId()));
            Plan plan = task.goal().plan(draft.survey(membership), collection);
            if (task.goal() instanceof Goal.Delegate) {
                return task.started(plan, new Progress.Delegated());
            }
            if (plan.copy() != null) {
                requireNoFailedPrimary(collection);
                draft.put(plan.copy());
                return task.started(plan, new Progress.Staging());
            }
            if (plan.targets().isEmpty()) {
                draft.put(collection);
                return task.started(
                        plan,
                        new Progress.Moving(
                                plan.moves(), List.of(), plan.moves().size()));
            }
            requireNoFailedPrimary(collection);
            if (task.goal() instanceof Goal.Redefine goal) {
                draft.put(collection.withRemap(goal.remap()).withTargets(plan.targets()));
                return task.withGoal(goal.startedOn(collection))
                        .started(plan, new Progress.Resharding(ReshardStep.BUILD));
            }
            draft.put(collection.withTargets(plan.targets()));
            return task.started(plan, new Progress.Resharding(ReshardStep.BUILD));
        } catch (CleaveException refusal) {
            return task.at(new Progress.Failed(refusal.code(), refusal.reason()));
        }
    }

    private void requireNoFailedPrimary(DocumentCollection collection) {
        for (Shard shard : collection.owners()) {
            CoreReport report = membership.report(shard.primary(), collection.coreOf(shard));
            if (report != null && report.phase() == CoreReport.Phase.FAILED) {
                throw Refusal.of("%s has failed on %s: %s"
                        .formatted(ShardNumbers.describe(collection, shard.id()), shard.primary(), report.failure()));
            }
        }
    }

    private Progress advance(Task task) {
        String id = task.collectionId();
        Progress progress = task.progress();
        return switch (progress) {
            case Progress.Resharding(ReshardStep step) -> reshard(id, step);
            case Progress.Moving moving -> moves.advance(id, moving);
            case Progress.Delegated _ -> ChoreRunner.advance(draft, task);
            case Progress.Staging _ ->
                new CopyRunner(draft, membership, limits.nodeAbsence())
                        .advance(collection(id), (Goal.Copy) task.goal());
            case Progress.Queued _, Progress.Completed _, Progress.Failed _, Progress.Cancelled _ -> progress;
        };
    }

    private Progress reshard(String id, ReshardStep from) {
        Reshard.Advance outcome = Reshard.advance(from, collection(id), membership.reports(draft.topology()), limits);
        if (outcome.collection().generations().current()
                        != collection(id).generations().current()
                && SnapshotHold.on(draft.topology(), id).isPresent()) {
            // A snapshot saves one mapping for all of its shards.
            return new Progress.Resharding(from);
        }
        draft.put(outcome.collection());
        return switch (outcome) {
            case Reshard.Advance.At(ReshardStep step, var _) ->
                step == ReshardStep.DONE ? new Progress.Completed() : new Progress.Resharding(step);
            case Reshard.Advance.Failed(ErrorCode code, String reason, var _) -> new Progress.Failed(code, reason);
        };
    }

    private DocumentCollection collection(String id) {
        return draft.topology().collection(id);
    }
}
