package io.cleave.control.decision;

import static java.util.Objects.requireNonNullElse;

import io.cleave.control.operation.Goal;
import io.cleave.control.placement.Move;
import io.cleave.control.placement.MovePlanner;
import io.cleave.control.placement.PlanInput;
import io.cleave.control.placement.Refusal;
import io.cleave.control.placement.ShardSizes;
import io.cleave.model.control.CoreReport;
import io.cleave.model.definition.CollectionSettings;
import io.cleave.model.definition.Definition;
import io.cleave.model.lifecycle.Action;
import io.cleave.model.lifecycle.Ageing;
import io.cleave.model.lifecycle.Chore;
import io.cleave.model.lifecycle.RolloverConditions;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.SnapshotHold;
import io.cleave.model.topology.Topology;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** What a collection still needs before an action of its policy is done. */
sealed interface PendingStep {
    record Nothing() implements PendingStep {}

    /** The reason must not change while the wait lasts, since each change is a new topology. */
    record Waiting(String reason) implements PendingStep {}

    record Redefinition(Definition definition) implements PendingStep {}

    /** An operation of this kind. */
    record Work(String kind, Goal goal) implements PendingStep {}

    /** Judges by the collection as it is, so that a step which was cut short, or done by hand, needs only the rest. */
    static PendingStep of(Action action, DocumentCollection collection, PlanInput survey, Instant now) {
        return switch (action) {
            case Action.Complete _ -> new Nothing();
            case Action.Rollover(RolloverConditions conditions) -> rollover(conditions, collection, survey, now);
            case Action.Shrink shrink -> shrink(shrink, collection, survey);
            case Action.Configure configure -> configure(configure, collection, survey);
            case Action.ForceMerge(int segments) ->
                new Work("FORCE_MERGE", new Goal.Delegate(Chore.Kind.FORCE_MERGE, Integer.toString(segments)));
            case Action.Delete _ -> delete(collection, survey.topology());
        };
    }

    static PendingStep delete(DocumentCollection collection, Topology topology) {
        Optional<SnapshotHold> hold = SnapshotHold.on(topology, collection.id());
        if (hold.isPresent()) {
            return new Waiting(hold.get().label() + " reads it");
        }
        if (topology.collections().values().stream()
                .anyMatch(other -> collection.id().equals(other.copyOf()))) {
            return new Waiting("a copy is being made from it");
        }
        if (CollectionSettings.READ_ONLY.in(collection.definition())) {
            return new Waiting("[index.blocks.read_only] keeps it from being deleted");
        }
        return Ageing.streamWrittenTo(collection)
                .<PendingStep>map(stream ->
                        new Waiting("the data stream [%s] writes to it until it is rolled over".formatted(stream)))
                .orElse(new Work("DELETE", new Goal.Delete()));
    }

    private static PendingStep rollover(
            RolloverConditions conditions, DocumentCollection collection, PlanInput survey, Instant now) {
        if (Ageing.hasRolledOver(collection)) {
            return new Nothing();
        }
        String target = Ageing.rolloverTarget(collection)
                .filter(collection.definition().aliases()::containsKey)
                .orElseThrow(() -> Refusal.of("[%s] is in no data stream, and [%s] names none of its aliases"
                        .formatted(collection.name(), Ageing.ROLLOVER_ALIAS)));
        List<CoreReport.Size> sizes = collection.owners().stream()
                .map(shard -> survey.size(collection, shard))
                .toList();
        return conditions.areMet(Duration.between(Ageing.created(collection), now), sizes)
                ? new Work("ROLLOVER", new Goal.Delegate(Chore.Kind.ROLLOVER, target))
                : new Waiting("the conditions of the rollover are not met");
    }

    private static PendingStep shrink(Action.Shrink shrink, DocumentCollection collection, PlanInput survey) {
        int shards = collection.owners().size();
        int wanted = shrink.shardBytes() == null
                ? shrink.shards()
                : new ShardSizes(survey, collection)
                        .fewestUnder(shrink.shardBytes(), 1)
                        .orElse(shards);
        return wanted < shards ? new Work("AUTO_SHARD", new Goal.Merge(wanted, null)) : new Nothing();
    }

    private static PendingStep configure(Action.Configure configure, DocumentCollection collection, PlanInput survey) {
        Definition old = collection.definition();
        Map<String, Object> settings = new TreeMap<>(old.settings());
        settings.putAll(configure.settings());
        int replicas = CollectionSettings.AUTO_EXPAND.in(old).isPresent()
                ? old.replicas()
                : requireNonNullElse(configure.replicas(), old.replicas());
        // Replicas go first, or the autopilot would start to move cores that are about to be dropped.
        if (replicas < old.replicas()) {
            return new Redefinition(old.withSettings(replicas, old.settings()));
        }
        if (configure.moves()
                && collection.owners().stream().anyMatch(shard -> shard.copies().size() > replicas + 1)) {
            return new Waiting("its surplus replicas have not been dropped yet");
        }
        if (replicas != old.replicas() || !settings.equals(old.settings())) {
            return new Redefinition(old.withSettings(replicas, settings));
        }
        if (!configure.moves()) {
            return new Nothing();
        }
        MovePlanner planner = new MovePlanner(survey, collection);
        List<Move> moves = planner.evacuate((_, node) -> planner.isFilteredOut(node));
        return moves.isEmpty() ? new Nothing() : new Work("MOVEREPLICA", new Goal.Moves(moves, null));
    }
}
