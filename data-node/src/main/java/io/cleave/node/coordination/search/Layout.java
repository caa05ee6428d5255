package io.cleave.node.coordination.search;

import io.cleave.engine.search.run.Part;
import io.cleave.engine.search.run.ShardFailure;
import io.cleave.engine.support.json.Options;
import io.cleave.model.load.Tenant;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Entries;
import io.cleave.model.topology.Shard;
import io.cleave.model.topology.Topology;
import io.cleave.node.coordination.catalog.ClusterSettings;
import io.cleave.node.coordination.names.Target;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The shards of one search under one topology, and the copies that have failed it. */
final class Layout {

    /** A shard to search, with the nodes that may still answer for it. */
    private record Need(Target target, Part.Slot slot, List<String> nodes) {}

    /**
     * What the search itself says of its layout.
     *
     * @param names gives a collection's name as the caller knows it
     * @param mayLeaveOut whether a shard that has no copy left is now left out, where it would fail the search
     */
    record Terms(
            Preference preference,
            int firstRank,
            int batchSize,
            UnaryOperator<String> names,
            BooleanSupplier mayLeaveOut) {}

    private final Terms terms;
    private final Topology topology;
    private final String localNode;
    private final NodeSpeeds speeds;
    private final Map<String, Map<Integer, CoreVersion>> versions = new HashMap<>();
    private final List<Need> needs = new ArrayList<>();
    private final List<ShardFailure> leftOut = new ArrayList<>();
    private final Comparator<String> favour;
    private final @Nullable String first;
    private final UnaryOperator<List<String>> quick;

    Layout(Topology topology, List<Target> targets, Terms terms, String localNode, NodeSpeeds speeds) {
        this.terms = terms;
        this.topology = topology;
        this.localNode = localNode;
        this.speeds = speeds;
        String session = terms.preference.session();
        int seed = session == null ? ThreadLocalRandom.current().nextInt() : session.hashCode();
        Comparator<String> shuffled = Comparator.comparingInt(
                node -> Integer.rotateLeft((node.hashCode() ^ seed) * 0x9E3779B9, 15) * 0x85EBCA6B);
        favour = session == null ? Comparator.comparingInt(speeds::unanswered).thenComparing(shuffled) : shuffled;
        first = session == null ? localNode : null;
        quick = session == null ? speeds::quickOf : nodes -> nodes;

        List<List<Shard>> shards = new ArrayList<>(targets.size());
        double total = 0;
        for (Target target : targets) {
            shards.add(terms.preference.narrow(target.collection(), shardsOf(target, terms.preference)));
            for (Shard shard : shards.getLast()) {
                total += shard.range().share();
            }
        }
        for (int i = 0; i < targets.size(); i++) {
            for (Shard shard : shards.get(i)) {
                List<String> nodes = new ArrayList<>(shard.inSync());
                nodes.removeIf(node -> !topology.isLive(node));
                double share = shard.range().share() / total;
                needs.add(new Need(
                        targets.get(i), new Part.Slot(shard.id(), terms.firstRank + needs.size(), share), nodes));
            }
        }
        checkLimit(topology, needs.size());
    }

    private static void checkLimit(Topology topology, int shards) {
        long limit =
                Math.min(Part.RANKS_OF_A_CLUSTER, ClusterSettings.SHARD_LIMIT.in(Entries.clusterSettings(topology)));
        if (shards > limit) {
            throw Options.illegal(
                    "Trying to query %d shards, which is over the limit of %d. Search fewer collections, or raise [%s]."
                            .formatted(shards, limit, ClusterSettings.SHARD_LIMIT.name()));
        }
    }

    static List<Shard> shardsOf(Target target, Preference preference) {
        DocumentCollection collection = target.collection();
        if (target.routing().isEmpty() && preference.routing().isEmpty()) {
            return collection.owners();
        }
        return routingOf(target, preference).stream()
                .flatMap(value -> collection.ownersOf(value).stream())
                .distinct()
                .sorted(Comparator.comparingLong(shard -> shard.range().first()))
                .toList();
    }

    private static Set<String> routingOf(Target target, Preference preference) {
        Set<String> routing = new HashSet<>(target.routing().isEmpty() ? preference.routing() : target.routing());
        if (!preference.routing().isEmpty()) {
            routing.retainAll(preference.routing());
        }
        return routing;
    }

    /** For whom this shard is searched, if that is one routing value. */
    @Nullable
    Tenant tenantOf(int rank) {
        Target target = need(rank).target;
        Set<String> routing =
                target.routing().isEmpty() && terms.preference.routing().isEmpty()
                        ? Set.of()
                        : routingOf(target, terms.preference);
        return routing.size() == 1
                ? new Tenant(target.collection().id(), routing.iterator().next())
                : null;
    }

    private Need need(int rank) {
        return needs.get(rank - terms.firstRank);
    }

    /** A layout of all shards of these targets, whatever their routing. If it is lenient, it leaves out any that is away. */
    Layout ofEveryShard(List<Target> targets, boolean lenient) {
        return new Layout(
                topology,
                targets.stream()
                        .map(target -> new Target(target.collection(), target.filters(), Set.of()))
                        .toList(),
                new Terms(
                        Preference.ANY,
                        terms.firstRank,
                        terms.batchSize,
                        terms.names,
                        lenient ? () -> true : terms.mayLeaveOut),
                localNode,
                speeds);
    }

    /** Notes the versions at which a node has read the shards of these parts, in their order. */
    void saw(List<Part> parts, List<CoreVersion> seen) {
        Iterator<CoreVersion> next = seen.iterator();
        for (Part part : seen.isEmpty() ? List.<Part>of() : parts) {
            Map<Integer, CoreVersion> byShard = versions.computeIfAbsent(part.collectionId(), _ -> new HashMap<>());
            part.slots().forEach(slot -> byShard.put(slot.shard(), next.next()));
        }
    }

    /** By shard id. */
    Map<Integer, CoreVersion> versionsOf(String collectionId) {
        return versions.getOrDefault(collectionId, Map.of());
    }

    List<ShardFailure> leftOut() {
        return leftOut;
    }

    void ruleOut(String node, int rank) {
        need(rank).nodes.remove(node);
    }

    /** Whether each of the shards has a copy left to try, or may be left out. */
    boolean canPlace(List<Part.Slot> slots) {
        return terms.mayLeaveOut.getAsBoolean()
                || slots.stream().noneMatch(slot -> need(slot.rank()).nodes.isEmpty());
    }

    List<PlacedPart> placeAll() {
        return placeNeeds(needs);
    }

    List<PlacedPart> place(List<Part.Slot> slots) {
        return placeNeeds(slots.stream().map(slot -> need(slot.rank())).toList());
    }

    /** Of the copies that answer quickly, gives the local node all that it has, and then, again and again, the most that any one node has of the rest. */
    private List<PlacedPart> placeNeeds(List<Need> wanted) {
        List<Need> left = new ArrayList<>(wanted.size());
        for (Need need : wanted) {
            if (need.nodes.isEmpty()) {
                leaveOut(need);
            } else {
                left.add(new Need(need.target, need.slot, quick.apply(need.nodes)));
            }
        }
        List<PlacedPart> placed = new ArrayList<>();
        if (first != null) {
            left = give(first, left, placed);
        }
        while (!left.isEmpty()) {
            Map<String, Integer> covered = new HashMap<>();
            left.forEach(need -> need.nodes.forEach(node -> covered.merge(node, 1, Integer::sum)));
            int most = Collections.max(covered.values());
            covered.values().removeIf(count -> count < most);
            left = give(Collections.min(covered.keySet(), favour), left, placed);
        }
        return placed;
    }

    private void leaveOut(Need need) {
        ShardFailure failure =
                new ShardFailure(terms.names.apply(need.target.collection().name()), need.slot.shard());
        if (!terms.mayLeaveOut.getAsBoolean()) {
            throw failure.cause();
        }
        if (!leftOut.contains(failure)) {
            leftOut.add(failure);
        }
    }

    /** Returns the shards that the node does not have. */
    private List<Need> give(String node, List<Need> wanted, List<PlacedPart> placed) {
        List<Need> left = new ArrayList<>();
        Part part = null;
        for (Need need : wanted) {
            if (!need.nodes.contains(node)) {
                left.add(need);
                continue;
            }
            String collectionId = need.target.collection().id();
            if (part == null
                    || !part.collectionId().equals(collectionId)
                    || part.slots().size() == terms.batchSize) {
                part = new Part(collectionId, need.target.filters(), new ArrayList<>(2), null);
                placed.add(new PlacedPart(node, part));
            }
            part.slots().add(need.slot);
        }
        return left;
    }
}
