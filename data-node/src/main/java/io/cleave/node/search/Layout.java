package io.cleave.node.search;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.HashRange;
import io.cleave.model.topology.Shard;
import io.cleave.model.topology.Topology;
import io.cleave.node.names.Target;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** The shards of one search under one topology, and the copies that have failed it. */
final class Layout {
    /** A shard to search, with the nodes that may still answer for it. */
    private record Need(Target target, Part.Slot slot, List<String> nodes) {}

    private final List<Need> needs = new ArrayList<>();
    private final Comparator<String> favour;
    private final @Nullable String first;

    /** The load of a node is how many requests it is answering for this one. */
    Layout(
            Topology topology,
            List<Target> targets,
            Preference preference,
            String localNode,
            ToIntFunction<String> load) {
        String session = preference.session();
        int seed = session == null ? ThreadLocalRandom.current().nextInt() : session.hashCode();
        Comparator<String> shuffled = Comparator.comparingInt(
                node -> Integer.rotateLeft((node.hashCode() ^ seed) * 0x9E3779B9, 15) * 0x85EBCA6B);
        favour = session == null ? Comparator.comparingInt(load).thenComparing(shuffled) : shuffled;
        first = session == null ? localNode : null;
        List<List<Shard>> shards =
                targets.stream().map(target -> shardsOf(target, preference)).toList();
        double total = (double) shards.stream()
                .flatMap(List::stream)
                .mapToLong(shard -> shard.range().size())
                .sum();
        for (int i = 0; i < targets.size(); i++) {
            for (Shard shard : shards.get(i)) {
                List<String> nodes = new ArrayList<>(shard.inSync());
                nodes.removeIf(node -> !topology.isLive(node));
                needs.add(new Need(
                        targets.get(i),
                        new Part.Slot(
                                shard.id(), needs.size(), (double) shard.range().size() / total),
                        nodes));
            }
        }
    }

    private static List<Shard> shardsOf(Target target, Preference preference) {
        DocumentCollection collection = target.collection();
        Set<String> routing = new HashSet<>(target.routing().isEmpty() ? preference.routing() : target.routing());
        if (routing.isEmpty()) {
            return collection.owners();
        }
        if (!preference.routing().isEmpty()) {
            routing.retainAll(preference.routing());
        }
        return routing.stream()
                .map(value -> collection.ownerOf(HashRange.hash(value)))
                .distinct()
                .sorted(Comparator.comparingInt(shard -> shard.range().min()))
                .toList();
    }

    List<Part.Slot> slots() {
        return needs.stream().map(Need::slot).toList();
    }

    void ruleOut(String node, int rank) {
        needs.get(rank).nodes.remove(node);
    }

    /** Whether each of the shards has a copy left to try. */
    boolean canPlace(List<Part.Slot> slots) {
        return slots.stream().noneMatch(slot -> needs.get(slot.rank()).nodes.isEmpty());
    }

    /** Gives the local node all that it has, and then, again and again, the most that any one node has of the rest. */
    List<Placed> place(List<Part.Slot> slots) {
        List<Need> left = new ArrayList<>();
        for (Part.Slot slot : slots) {
            Need need = needs.get(slot.rank());
            if (need.nodes.isEmpty()) {
                throw new CleaveException(
                        ErrorCode.UNAVAILABLE_SHARDS,
                        "no copy of shard %d of [%s] can answer"
                                .formatted(
                                        slot.shard(), need.target.collection().name()));
            }
            left.add(need);
        }
        List<Placed> placed = new ArrayList<>();
        if (first != null) {
            give(first, left, placed);
        }
        while (!left.isEmpty()) {
            Map<String, Integer> covered = new HashMap<>();
            left.forEach(need -> need.nodes.forEach(node -> covered.merge(node, 1, Integer::sum)));
            int most = Collections.max(covered.values());
            covered.values().removeIf(count -> count < most);
            give(Collections.min(covered.keySet(), favour), left, placed);
        }
        return placed;
    }

    private static void give(String node, List<Need> left, List<Placed> placed) {
        Part part = null;
        for (Need need : left) {
            if (need.nodes.contains(node)) {
                String collectionId = need.target.collection().id();
                if (part == null || !part.collectionId().equals(collectionId)) {
                    part = new Part(collectionId, need.target.filters(), new ArrayList<>(), null);
                    placed.add(new Placed(node, part));
                }
                part.slots().add(need.slot);
            }
        }
        left.removeIf(need -> need.nodes.contains(node));
    }
}
