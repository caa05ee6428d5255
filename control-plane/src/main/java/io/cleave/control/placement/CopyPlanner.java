package io.cleave.control.placement;

import static java.util.Objects.requireNonNull;

import io.cleave.model.definition.Definition;
import io.cleave.model.hash.HashRange;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Placement;
import io.cleave.model.topology.Shard;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Places a new collection, and keeps each shard at the number of copies that its collection asks for. */
public final class CopyPlanner {
    private CopyPlanner() {}

    /** The layout of a new collection. Each shard gets a primary, and as many of its replicas as the rules allow. */
    public static List<Placement> create(PlanInput survey, String name, int shards, Definition definition) {
        Policy policy = Policy.of(definition);
        Allocator allocator = new Allocator(
                survey,
                ClusterSettings.forNewPrimaries(survey.topology()),
                policy,
                Load.of(Stream.empty()),
                survey.load());
        int wanted = survey.settings().allocatesAll() ? definition.replicas() + 1 : 1;
        List<MissingCopies> demands = Collections.nCopies(shards, MissingCopies.of(Set.of(), Set.of(), wanted, 0));
        List<List<String>> copies = allocator.allocate(demands);
        int needed = policy.strategy() == AllocationStrategy.UNUSED ? wanted : 1;
        for (int shard = 0; shard < shards; shard++) {
            if (copies.get(shard).size() < needed) {
                throw Refusal.of(
                        "no node can take shard %d of [%s]".formatted(shard, name),
                        allocator.objections(demands, copies, shard));
            }
        }
        List<HashRange> ranges = HashRange.ALL.split(shards);
        List<List<String>> led = allocator.withPrimariesFirst(demands, copies);
        return IntStream.range(0, shards)
                .mapToObj(shard -> new Placement(ranges.get(shard), led.get(shard)))
                .toList();
    }

    /** The collection without its surplus replicas, and with those of its missing ones that the rules allow. */
    public static DocumentCollection fitReplicas(PlanInput survey, DocumentCollection collection) {
        int wanted = collection.definition().replicas() + 1;
        if (collection.owners().stream().allMatch(shard -> shard.copies().size() == wanted)) {
            return collection;
        }
        Load own = Load.of(collection.shards());
        Map<Integer, Shard> fitted = new HashMap<>();
        List<Shard> lacking = new ArrayList<>();
        for (Shard shard : collection.owners()) {
            if (shard.copies().size() < wanted) {
                lacking.add(shard);
            } else if (shard.copies().size() > wanted && isHeard(survey, collection, shard)) {
                Shard trimmed = trim(survey, own, shard, wanted);
                own = own.minus(Stream.of(shard)).plus(Stream.of(trimmed));
                fitted.put(shard.id(), trimmed);
            }
        }
        List<List<String>> added = new Allocator(
                        survey, survey.settings(), Policy.of(collection.definition()), own, survey.load())
                .allocate(lacking.stream()
                        .map(shard -> MissingCopies.of(
                                shard.copies(),
                                Set.of(),
                                wanted - shard.copies().size(),
                                survey.size(collection, shard).bytes()))
                        .toList());
        for (int index = 0; index < lacking.size(); index++) {
            Shard shard = lacking.get(index);
            Set<String> copies = new HashSet<>(shard.copies());
            if (copies.addAll(added.get(index))) {
                fitted.put(shard.id(), shard.withCopies(copies));
            }
        }
        return collection.withEachShard(shard -> fitted.getOrDefault(shard.id(), shard));
    }

    /**
     * The collection with new replicas in place of those whose nodes have been dead for its repair delay. One that no
     * node can take keeps its place, so that it needs only the log that it missed if it returns.
     */
    public static DocumentCollection replaceLost(
            PlanInput survey, DocumentCollection collection, Function<String, Duration> silence) {
        Predicate<String> isDead = node -> !survey.topology().isLive(node);
        if (collection.shards().flatMap(shard -> shard.copies().stream()).noneMatch(isDead)) {
            return collection;
        }
        Duration delay = Policy.of(collection.definition()).repairDelay();
        DocumentCollection stripped = collection.withEachShard(shard -> {
            Set<String> kept = new HashSet<>(shard.copies());
            boolean lost = isHeard(survey, collection, shard)
                    && kept.removeIf(isDead.and(node -> silence.apply(node).compareTo(delay) >= 0));
            return lost ? shard.withCopies(kept) : shard;
        });
        return fitReplicas(survey, stripped).withEachShard(shard -> {
            Shard before = requireNonNull(collection.shard(shard.id()));
            return before.copies().containsAll(shard.copies()) ? before : shard;
        });
    }

    /** While nothing is known of the primary, a replica may be the last copy that works. */
    private static boolean isHeard(PlanInput survey, DocumentCollection collection, Shard shard) {
        return survey.topology().isLive(shard.primary())
                && survey.usage().size(shard.primary(), collection.coreOf(shard)) != null;
    }

    /** Drops the replicas that are worth least: dead, out of sync, drained, in a shared zone, or on a crowded node. */
    private static Shard trim(PlanInput survey, Load own, Shard shard, int wanted) {
        Set<String> copies = new TreeSet<>(shard.copies());
        Comparator<String> leastWorthLast = Comparator.<String, Boolean>comparing(
                        node -> !survey.topology().isLive(node))
                .thenComparing(node -> !shard.inSync().contains(node))
                .thenComparing(node -> DrainedNodes.contains(survey.topology(), node))
                .thenComparingLong(node -> copies.stream()
                        .map(survey::zoneOf)
                        .filter(survey.zoneOf(node)::equals)
                        .count())
                .thenComparingInt(own::cores)
                .thenComparingInt(survey.load()::cores);
        while (copies.size() > wanted) {
            copies.remove(copies.stream()
                    .filter(node -> !node.equals(shard.primary()))
                    .max(leastWorthLast)
                    .orElseThrow());
        }
        return shard.withCopies(copies);
    }
}
