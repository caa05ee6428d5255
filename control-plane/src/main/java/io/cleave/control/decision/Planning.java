package io.cleave.control.decision;

import static java.util.Objects.requireNonNull;

import io.cleave.control.membership.Membership;
import io.cleave.control.operation.Goal;
import io.cleave.control.operation.Task;
import io.cleave.control.placement.DrainedNodes;
import io.cleave.control.placement.Evenness;
import io.cleave.control.placement.Load;
import io.cleave.control.placement.LoadLevelling;
import io.cleave.control.placement.Move;
import io.cleave.control.placement.Plan;
import io.cleave.control.placement.PlanInput;
import io.cleave.control.placement.Policy;
import io.cleave.control.placement.Redistribution;
import io.cleave.control.placement.ReservedUsage;
import io.cleave.control.state.Draft;
import io.cleave.model.control.CoreReport;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Shard;
import io.cleave.model.topology.Topology;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The tasks of one request, as they are gathered. Each is planned on the outcome of those before it, so that a dry run
 * shows what the real run does, and a request that cannot be met is refused before anything is stored.
 */
public final class Planning {
    /** {@code plan} is null for a collection that must wait its turn, and is planned then. */
    public record Entry(
            DocumentCollection before, Goal goal, @Nullable Plan plan) {}

    private final Draft draft;
    private final Membership membership;
    private final List<Entry> entries = new ArrayList<>();
    private Load load;
    private @Nullable Map<String, Long> reserved;

    public Planning(Draft draft, Membership membership) {
        this.draft = draft;
        this.membership = membership;
        this.load = draft.survey(membership).load();
    }

    /** A plan needs sizes, so it waits for each live primary to open its core and report, and for a copy to be finished. */
    static boolean hasSizes(DocumentCollection collection, Topology topology, Membership membership) {
        return collection.copyOf() == null
                && collection.owners().stream().allMatch(shard -> {
                    CoreReport report = membership.report(shard.primary(), collection.coreOf(shard));
                    return !topology.isLive(shard.primary())
                            || (report != null && report.phase() == CoreReport.Phase.FAILED)
                            || (report != null
                                    && report.phase() != CoreReport.Phase.STARTING
                                    && shard.state() == Shard.State.ACTIVE);
                });
    }

    public Topology topology() {
        return draft.topology();
    }

    public PlanInput survey() {
        return new PlanInput(draft.topology(), load, new ReservedUsage(membership, reserved()));
    }

    /** By node, the disk that the running tasks and the plans so far may use. */
    private Map<String, Long> reserved() {
        if (reserved == null) {
            reserved = new HashMap<>();
            draft.operations()
                    .busyCollectionIds()
                    .forEach(id ->
                            reserve(draft.operations().queue(id).getFirst().peakDiskBytes()));
        }
        return reserved;
    }

    private void reserve(Map<String, Long> peak) {
        peak.forEach((node, bytes) -> reserved().merge(node, bytes, Long::sum));
    }

    public List<Entry> entries() {
        return List.copyOf(entries);
    }

    /** Whether a task on the collection would start at once. */
    boolean isIdle(DocumentCollection collection) {
        return draft.operations().queue(collection.id()).isEmpty()
                && hasSizes(collection, draft.topology(), membership);
    }

    public void add(DocumentCollection collection, Goal goal) {
        if (!isIdle(collection)) {
            entries.add(new Entry(collection, goal, null));
            return;
        }
        Plan plan = goal.plan(survey(), goal.prepared(collection));
        reserve(plan.peakDiskBytes());
        load = load.minus(collection.shards()).plus(plan.outcome(collection).shards());
        // Moves wait for their turn, and until then no load shows them: planned later, all would pick the same nodes.
        entries.add(new Entry(
                collection,
                goal instanceof Goal.Evacuate ? new Goal.Moves(plan.moves(), goal.strategy()) : goal,
                plan));
    }

    /** Evens out the idle collections together. The others share the moves that are left, each when its turn comes. */
    public void redistribute(List<DocumentCollection> collections, Goal.Spread goal) {
        List<DocumentCollection> idle =
                collections.stream().filter(this::isIdle).toList();
        List<DocumentCollection> busy =
                collections.stream().filter(collection -> !isIdle(collection)).toList();
        Evenness asked = goal.evenness();
        Map<String, List<Move>> moves = idle.isEmpty()
                ? Map.of()
                : Redistribution.plan(
                        survey(),
                        idle.stream()
                                .map(collection -> Policy.remember(collection, goal.strategy()))
                                .toList(),
                        goal.wholeCluster(),
                        asked);
        for (DocumentCollection collection : idle) {
            if (moves.containsKey(collection.id()) || goal.strategy() != null) {
                add(collection, new Goal.Moves(moves.getOrDefault(collection.id(), List.of()), goal.strategy()));
            }
        }
        int left =
                asked.maxMoves() - moves.values().stream().mapToInt(List::size).sum();
        for (DocumentCollection collection : busy) {
            Evenness share = new Evenness(left / busy.size(), asked.minCores(), asked.maxCores(), asked.takers());
            add(collection, new Goal.Spread(goal.wholeCluster(), share, goal.strategy()));
        }
    }

    /** The same by load. A collection that is busy is levelled by itself, when its turn comes. */
    public void level(List<DocumentCollection> collections, int maxMoves) {
        Map<Boolean, List<DocumentCollection>> byIdleness =
                collections.stream().collect(Collectors.partitioningBy(this::isIdle));
        Map<String, List<Move>> moves = LoadLevelling.plan(survey(), requireNonNull(byIdleness.get(true)), maxMoves)
                .moves();
        add(moves);
        List<DocumentCollection> busy = requireNonNull(byIdleness.get(false));
        int left = maxMoves - moves.values().stream().mapToInt(List::size).sum();
        busy.forEach(collection -> add(collection, new Goal.SpreadByLoad(left / busy.size())));
    }

    void add(Map<String, List<Move>> byCollectionId) {
        byCollectionId.forEach((id, moves) -> add(topology().collection(id), new Goal.Moves(moves, null)));
    }

    /** Moves the collections' cores off a node. With no destination, it drains the node too. */
    public void evacuate(List<DocumentCollection> collections, Goal.Evacuate goal) {
        if (goal.destination() == null) {
            draft.putInEntry(DrainedNodes.ENTRY, goal.source(), true);
        }
        collections.stream()
                .filter(collection -> !isIdle(collection)
                        || collection.shards().anyMatch(shard -> shard.copies().contains(goal.source())))
                .forEach(collection -> add(collection, goal));
    }

    public void submit(String id, String kind, @Nullable String reason) {
        draft.submit(
                id,
                kind,
                reason,
                entries.stream()
                        .map(entry -> Task.queued(id, entry.before(), entry.goal()))
                        .toList());
    }
}
