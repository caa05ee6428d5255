package io.cleave.control.decision;

import io.cleave.control.membership.Membership;
import io.cleave.control.operation.Goal;
import io.cleave.control.operation.Progress;
import io.cleave.control.operation.Task;
import io.cleave.control.placement.Policy;
import io.cleave.control.placement.Refusal;
import io.cleave.control.placement.ReshardPlan;
import io.cleave.control.placement.ReshardPlanner;
import io.cleave.control.reconcile.Reshard;
import io.cleave.control.reconcile.ReshardStep;
import io.cleave.control.state.Draft;
import io.cleave.model.control.CoreReport;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Shard;
import io.cleave.model.topology.Topology;

/** Starts a task that reshards, and stores each step that {@link Reshard} decides on. */
final class ReshardRunner {
    private final Draft draft;
    private final Membership membership;
    private final Reshard.Limits limits;

    ReshardRunner(Draft draft, Membership membership, Reshard.Limits limits) {
        this.draft = draft;
        this.membership = membership;
        this.limits = limits;
    }

    Task start(Task task, Goal.Shards goal) {
        DocumentCollection collection =
                Policy.remember(draft.topology().collection(task.collectionId()), goal.strategy());
        ReshardPlan plan = new ReshardPlanner(draft.survey(membership), collection).plan(goal.count());
        if (plan.targets().isEmpty()) {
            draft.put(collection);
            return task.at(new Progress.Completed());
        }
        for (Shard shard : collection.owners()) {
            CoreReport report = membership.report(shard.primary(), collection.coreOf(shard));
            if (report != null && report.phase() == CoreReport.Phase.FAILED) {
                throw Refusal.of("shard %d of [%s] has failed on %s: %s"
                        .formatted(shard.id(), collection.name(), shard.primary(), report.failure()));
            }
        }
        draft.put(collection.withTargets(plan.targets()));
        return task.at(new Progress.Resharding(ReshardStep.BUILD)).sending(plan.bytesToSend());
    }

    Task advance(Task task, ReshardStep from) {
        Topology topology = draft.topology();
        Reshard.Outcome outcome =
                Reshard.advance(from, topology.collection(task.collectionId()), membership.reports(topology), limits);
        draft.put(outcome.collection());
        return task.at(
                switch (outcome) {
                    case Reshard.Outcome.At(ReshardStep step, var _) ->
                        step == ReshardStep.DONE ? new Progress.Completed() : new Progress.Resharding(step);
                    case Reshard.Outcome.Failed(String reason, var _) ->
                        new Progress.Failed(ErrorCode.INTERNAL, reason);
                });
    }
}
