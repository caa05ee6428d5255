package io.cleave.control.decision;

import static java.util.Objects.requireNonNull;

import io.cleave.control.membership.Membership;
import io.cleave.control.operation.Goal;
import io.cleave.control.operation.Operation;
import io.cleave.control.operation.State;
import io.cleave.control.placement.ClusterSettings;
import io.cleave.control.placement.DrainedNodes;
import io.cleave.control.placement.LoadLevelling;
import io.cleave.control.placement.MeasuredLoad;
import io.cleave.control.placement.PlanInput;
import io.cleave.control.placement.ShardNumbers;
import io.cleave.control.state.Draft;
import io.cleave.model.hash.HashRange;
import io.cleave.model.load.LoadReport;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Topology;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The autopilot's care of the collections that follow their load. When a node stays much busier than the mean, it moves cores
 * if that is enough, and otherwise splits or replicates the shard that is too hot to place. It undoes those two once their
 * load has fallen to a third, so each step down needs a real change and none calls for its own reverse.
 */
final class LoadPilot {
    /** A node above this multiple of the mean is overloaded. */
    private static final double UNEVEN = 1.25;

    /** What a remedy leaves above this is levelled at once, or noise would carry it over {@link #UNEVEN} some time later. */
    private static final double NEARLY_EVEN = 1.15;

    /** Moves are enough if they leave no node above this multiple. */
    private static final double LEVELLED = 1.2;

    private static final double GONE = 1.0 / 3;

    /** A split has not helped if one piece has this share of the load. */
    private static final double UNDIVIDED = 0.85;

    private static final Duration RECENT = LoadReport.INTERVAL.multipliedBy(2);

    /** Longer than a burst stays in {@link #RECENT}, and than the reports need to show what an operation did. */
    static final Duration PERSISTENCE = Duration.ofSeconds(20);

    /** Starts an operation, and returns its id; null if it was refused, or had nothing to do. */
    interface Starter {
        @Nullable
        String start(Draft draft, String kind, String reason, Consumer<Planning> request);
    }

    private record Split(HashRange range, Optional<String> tenant) {}

    /** The busiest node, and its load as a multiple of the mean. */
    private record Peak(String node, double processors, double ratio) {
        static Peak of(MeasuredLoad load, List<String> nodes) {
            String busiest =
                    nodes.stream().max(Comparator.comparingLong(load::microsOf)).orElse("");
            double micros = (double) load.microsOf(busiest);
            double mean = nodes.stream().mapToLong(load::microsOf).average().orElse(0);
            return new Peak(busiest, load.processors(micros), micros / Math.max(1, mean));
        }

        String describe() {
            return "%s has %.1f times the mean load".formatted(node, ratio);
        }
    }

    private final Membership membership;
    private final Starter starter;
    private final Map<String, Split> lastSplits = new HashMap<>();

    /** By collection id and range, since when a load has been gone. */
    private Map<String, Instant> goneSince = new HashMap<>();

    private @Nullable Instant unevenSince;
    private @Nullable String running;
    /** When to look at what the last split or replica has left. */
    private @Nullable Instant reviewAt;

    private boolean relieving;
    private String verdict = "";

    LoadPilot(Membership membership, Starter starter) {
        this.membership = membership;
        this.starter = starter;
    }

    /** Returns why it is not acting; empty if no collection follows its load. */
    String steer(Draft draft, List<DocumentCollection> followers, ClusterSettings settings) {
        Topology topology = draft.topology();
        List.copyOf(topology.entries().getOrDefault(Reliefs.ENTRY, Map.of()).keySet()).stream()
                .filter(id -> !topology.collections().containsKey(id))
                .forEach(id -> draft.removeFromEntry(Reliefs.ENTRY, id));
        lastSplits.keySet().retainAll(topology.collections().keySet());
        if (followers.isEmpty()) {
            return "";
        }
        Operation operation = running == null ? null : draft.operations().find(running);
        if (operation != null && operation.ended() == null) {
            return "waiting for the operation [%s]".formatted(operation.id());
        }
        if (relieving && operation != null && draft.operations().state(operation.id()) == State.FAILED) {
            // A split that failed says nothing about whether one would help.
            draft.operations().tasks(operation.id()).forEach(task -> lastSplits.remove(task.collectionId()));
        }
        if (relieving) {
            relieving = false;
            reviewAt = draft.now().plus(PERSISTENCE);
        }
        List<DocumentCollection> idle = followers.stream()
                .filter(new Planning(draft, membership)::isIdle)
                .toList();
        return undoSomething(draft, idle, settings.coolDown())
                ? "undoing what a past load called for"
                : watch(draft, idle, settings);
    }

    private String watch(Draft draft, List<DocumentCollection> idle, ClusterSettings settings) {
        List<String> nodes = DrainedNodes.open(draft.topology());
        Peak peak = Peak.of(membership.loads().ofLast(RECENT), nodes);
        boolean busy = peak.processors >= settings.minBusy();
        if (!busy || peak.ratio <= UNEVEN) {
            if (busy) {
                review(draft, idle, nodes);
            }
            unevenSince = null;
            verdict = "";
            return busy
                    ? "the load is level: the busiest node has %.2f times the mean".formatted(peak.ratio)
                    : "no node keeps %.2f processors busy".formatted(settings.minBusy());
        }
        String reason = peak.describe();
        if (unevenSince == null) {
            unevenSince = draft.now();
        } else if (!draft.now().isBefore(unevenSince.plus(PERSISTENCE))) {
            unevenSince = null;
            verdict = relieve(draft, idle, nodes.size(), reason);
        }
        return reason + (verdict.isEmpty() ? "; waiting to see whether that lasts" : ", but " + verdict);
    }

    private void review(Draft draft, List<DocumentCollection> idle, List<String> nodes) {
        if (reviewAt != null && !draft.now().isBefore(reviewAt)) {
            reviewAt = null;
            Peak peak = Peak.of(membership.loads().ofLast(PERSISTENCE), nodes);
            if (peak.ratio > NEARLY_EVEN) {
                level(
                        draft,
                        plan(draft.survey(membership), idle, nodes.size()),
                        "after the last change, " + peak.describe());
            }
        }
    }

    private static LoadLevelling.Result plan(PlanInput survey, List<DocumentCollection> idle, int nodes) {
        return LoadLevelling.plan(survey, idle, Math.max(8, nodes / 4));
    }

    private void level(Draft draft, LoadLevelling.Result plan, String reason) {
        reviewAt = null;
        running = starter.start(draft, "REDISTRIBUTE", reason, planning -> planning.add(plan.moves()));
    }

    /** Returns why it could not; empty if it has started something. */
    private String relieve(Draft draft, List<DocumentCollection> idle, int nodes, String reason) {
        PlanInput survey = draft.survey(membership);
        LoadLevelling.Result levelled = plan(survey, idle, nodes);
        double mean = (double) survey.usage().load().totalMicros() / nodes;
        List<HotShard> hottestFirst = levelled.peak() <= LEVELLED
                ? List.of()
                : idle.stream()
                        .flatMap(collection -> collection.owners().stream()
                                .map(shard -> new HotShard(collection, shard, survey, mean, nodes)))
                        .filter(HotShard::isCoarse)
                        .sorted(Comparator.comparingLong(HotShard::coreMicros).reversed())
                        .toList();
        List<String> obstacles = new ArrayList<>();
        for (HotShard hot : hottestFirst) {
            String obstacle = remedy(draft, hot, reason + ", and " + hot.describe());
            if (obstacle.isEmpty()) {
                return "";
            }
            obstacles.add("%s is not split: %s"
                    .formatted(
                            ShardNumbers.describe(hot.collection(), hot.shard().id()), obstacle));
        }
        level(draft, levelled, reason);
        return running != null
                ? ""
                : obstacles.stream().findFirst().orElse("no move of a core that follows its load would help");
    }

    /** Returns what stands in the way; empty if it has started the remedy. */
    private String remedy(Draft draft, HotShard hot, String reason) {
        DocumentCollection collection = hot.collection();
        MeasuredLoad load = hot.survey().usage().load();
        Reliefs reliefs = Reliefs.of(draft.topology(), collection);
        HashRange range = hot.shard().range();
        switch (hot.remedy(reliefs)) {
            case HotShard.Remedy.None(String obstacle) -> {
                return obstacle;
            }
            case HotShard.Remedy.Replicate(int more) -> {
                Reliefs after = reliefs.afterAdding(more, searchLoad(load, collection));
                start(draft, "REPLICATE", reason, collection, new Goal.Replicas(after.replicas()), after);
            }
            case HotShard.Remedy.Split(int pieces) -> {
                Split last = lastSplits.get(collection.id());
                if (last != null
                        && last.range.contains(range)
                        && last.tenant.equals(hot.tenant())
                        && (double) hot.effort().micros()
                                > UNDIVIDED
                                        * (double)
                                                load.of(collection, last.range).micros()) {
                    return last.range.equals(range)
                            ? "its last split was cancelled, or found no place to cut"
                            : "the last split left its load in one piece, as when one document takes it all";
                }
                Reliefs after = reliefs.afterSplitting(
                        range, load.processors((double) hot.effort().micros()));
                start(draft, "AUTO_SHARD", reason, collection, new Goal.ShardsWithin(range, pieces), after);
                if (running != null) {
                    lastSplits.put(collection.id(), new Split(range, hot.tenant()));
                }
            }
        }
        return running == null ? "the placement rules leave no way to" : "";
    }

    private static double searchLoad(MeasuredLoad load, DocumentCollection collection) {
        return load.processors((double) load.of(collection, HashRange.ALL).searchMicros());
    }

    private boolean undoSomething(Draft draft, List<DocumentCollection> idle, Duration coolDown) {
        MeasuredLoad load = membership.loads().ofLast(PERSISTENCE);
        Map<String, Instant> before = goneSince;
        goneSince = new HashMap<>();
        Predicate<String> hasLasted = subject -> {
            Instant since = before.getOrDefault(subject, draft.now());
            goneSince.put(subject, since);
            // New shards show no load until the nodes have reported some.
            return draft.now().isAfter(since.plus(coolDown).plus(PERSISTENCE));
        };
        running = null;
        for (DocumentCollection collection : idle) {
            Reliefs reliefs = Reliefs.of(draft.topology(), collection);
            reliefs.splits().forEach((range, then) -> {
                if (load.processors((double) load.of(collection, range).micros()) < GONE * then
                        && hasLasted.test(collection.id() + range)
                        && running == null) {
                    lastSplits.remove(collection.id());
                    start(
                            draft,
                            "AUTO_SHARD",
                            "the load for which %s of [%s] was split has gone".formatted(range, collection.name()),
                            collection,
                            new Goal.ShardsWithin(range, 1),
                            reliefs.afterMerging(range));
                }
            });
            if (reliefs.addedReplicas() > 0
                    && searchLoad(load, collection) < GONE * reliefs.searchLoad()
                    && hasLasted.test(collection.id())
                    && running == null) {
                Reliefs after = reliefs.afterAdding(-reliefs.addedReplicas(), 0);
                start(
                        draft,
                        "REPLICATE",
                        "the searches for which [%s] got more replicas have gone".formatted(collection.name()),
                        collection,
                        new Goal.Replicas(after.replicas()),
                        after);
            }
        }
        return running != null;
    }

    private void start(
            Draft draft, String kind, String reason, DocumentCollection collection, Goal goal, Reliefs after) {
        running = starter.start(draft, kind, reason, planning -> {
            planning.add(collection, goal);
            after.store(
                    draft,
                    collection.id(),
                    requireNonNull(planning.entries().getFirst().plan())
                            .targets()
                            .size());
        });
        relieving = running != null;
        unevenSince = null;
    }
}
