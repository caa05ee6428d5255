package io.cleave.control.placement;

import static java.util.Objects.requireNonNull;

import io.cleave.model.control.ControlProtocol.Objection;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Shard;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;

/** Finds nodes for the cores that must leave theirs, and holds any list of moves to the rules. */
public final class MovePlanner {

    private final PlanInput survey;
    private final ClusterSettings settings;
    private final DocumentCollection collection;
    private final Policy policy;

    public MovePlanner(PlanInput survey, DocumentCollection collection) {
        this.survey = survey;
        this.settings = survey.settings();
        this.collection = collection;
        this.policy = Policy.of(collection.definition());
    }

    /** Moves for all the cores that the test picks, or a refusal. */
    public List<Move> evacuate(BiPredicate<Shard, String> leaves) {
        return evacuate(leaves, true);
    }

    /** Moves for those of the picked cores that can be read and have somewhere to go. */
    public List<Move> evacuateWhatFits(BiPredicate<Shard, String> leaves) {
        return evacuate(leaves.and((shard, _) -> survey.topology().isLive(shard.primary())), false);
    }

    /** Whether the collection's filters, as they are now, bar this node. */
    public boolean isFilteredOut(String node) {
        return PlacementRule.NODE_FILTER
                .objection(candidateCore(node, Set.of(), 0, 0))
                .isPresent();
    }

    private List<Move> evacuate(BiPredicate<Shard, String> leaves, boolean all) {
        List<Shard> shards = new ArrayList<>();
        List<MissingCopies> demands = new ArrayList<>();
        for (Shard shard : collection.owners()) {
            Set<String> leaving = shard.copies().stream()
                    .filter(node -> leaves.test(shard, node))
                    .collect(Collectors.toCollection(TreeSet::new));
            if (!leaving.isEmpty()) {
                Set<String> holders = new TreeSet<>(shard.copies());
                holders.removeAll(leaving);
                shards.add(shard);
                demands.add(MissingCopies.of(
                        holders,
                        leaving,
                        leaving.size(),
                        survey.size(collection, shard).bytes()));
            }
        }
        Allocator allocator = new Allocator(survey, settings, policy, Load.of(collection.shards()), survey.load());
        List<List<String>> nodes = allocator.allocate(demands);
        List<Move> moves = new ArrayList<>();
        for (int index = 0; index < shards.size(); index++) {
            Shard shard = shards.get(index);
            if (all && nodes.get(index).size() < demands.get(index).wanted()) {
                throw Refusal.of(
                        "no node can take " + describe(shard.id()), allocator.objections(demands, nodes, index));
            }
            Iterator<String> leaving = demands.get(index).leaving().iterator();
            nodes.get(index).forEach(node -> moves.add(Move.core(shard.id(), leaving.next(), node)));
        }
        return moves;
    }

    /** Refuses moves that break a rule. Limits on a node's cores are held against the layout at the end. */
    public Plan check(List<Move> moves) {
        Map<Integer, Shard> shards = collection.owners().stream().collect(Collectors.toMap(Shard::id, shard -> shard));
        Map<String, Integer> finalCores = new HashMap<>();
        shards.values().forEach(shard -> shard.copies().forEach(node -> finalCores.merge(node, 1, Integer::sum)));
        List<Move> copies =
                moves.stream().filter(move -> move.kind() == Move.Kind.CORE).toList();
        copies.forEach(move -> {
            finalCores.merge(move.from(), -1, Integer::sum);
            finalCores.merge(move.to(), 1, Integer::sum);
        });
        Map<String, Long> peak = new TreeMap<>();
        for (Move move : moves) {
            Shard shard = shards.get(move.shard());
            if (shard == null) {
                throw Refusal.of("a shard of [%s] cannot move: a reshard has replaced it".formatted(collection.name()));
            }
            if (move.kind() == Move.Kind.CORE) {
                long bytes = peak.merge(
                        move.to(),
                        survey.size(collection, requireNonNull(collection.shard(shard.id())))
                                .bytes(),
                        Long::sum);
                require(move, shard, finalCores.getOrDefault(move.to(), 1) - 1, bytes);
            }
            shards.put(shard.id(), move.applyTo(shard));
        }
        return new Plan(
                List.of(),
                moves,
                null,
                peak.values().stream().mapToLong(Long::longValue).sum(),
                peak);
    }

    /** Refuses a planned move that the cluster, as it is when the move's turn comes, no longer allows. */
    public void checkAgain(Move move, Shard shard) {
        require(move, shard, 0, survey.size(collection, shard).bytes());
    }

    private void require(Move move, Shard shard, int otherCores, long bytes) {
        objection(move, shard, otherCores, bytes).ifPresent(reason -> {
            throw Refusal.of(
                    "%s cannot move from %s to %s: %s".formatted(describe(shard.id()), move.from(), move.to(), reason));
        });
    }

    private Optional<String> objection(Move move, Shard shard, int otherCores, long bytes) {
        if (!shard.copies().contains(move.from())) {
            return Optional.of("it is on " + shard.copies());
        }
        if (!survey.topology().isLive(shard.primary())) {
            return Optional.of("its primary, on %s, is not live".formatted(shard.primary()));
        }
        if (!survey.topology().nodes().containsKey(move.to())) {
            return Optional.of("that node was removed");
        }
        return PlacementRule.firstObjection(candidateCore(move.to(), shard.copies(), otherCores, bytes));
    }

    private CandidateCore candidateCore(String node, Set<String> holders, int otherCores, long bytes) {
        return new CandidateCore(survey, settings, policy, survey.node(node), holders, otherCores, bytes);
    }

    /** By node, what the rules say to one more copy of the shard there. */
    public Map<String, List<Objection>> explain(Shard shard) {
        Load own = Load.of(collection.shards());
        long bytes = survey.size(collection, shard).bytes();
        Map<String, List<Objection>> verdicts = new TreeMap<>();
        for (String node : survey.topology().nodes().keySet()) {
            verdicts.put(
                    node, PlacementRule.allObjections(candidateCore(node, shard.copies(), own.cores(node), bytes)));
        }
        return verdicts;
    }

    private String describe(int shard) {
        return ShardNumbers.describe(collection, shard);
    }

    /** Whether the rules let any node take a copy of the shard. */
    public boolean hasRoomFor(Shard shard) {
        return explain(shard).containsValue(List.of());
    }
}
