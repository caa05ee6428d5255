package io.cleave.control.rebalance;

import io.cleave.control.decision.Editor;
import io.cleave.control.decision.Planning;
import io.cleave.control.operation.Goal;
import io.cleave.control.placement.AllocationStrategy;
import io.cleave.control.placement.Evenness;
import io.cleave.control.placement.Isolation;
import io.cleave.control.placement.Move;
import io.cleave.control.placement.MovePlanner;
import io.cleave.control.placement.Policy;
import io.cleave.control.placement.Refusal;
import io.cleave.control.placement.ServingCopy;
import io.cleave.control.placement.ShardNumbers;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Shard;
import io.cleave.model.topology.Topology;
import io.cleave.model.units.TimeValue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns parameters into the tasks of an operation. */
final class Requests {
    private static final Pattern MOVE = Pattern.compile("([^/]+)/(\\d{1,9})/([^/]+)/([^/]+)");

    private static final long MAX_MIN_DOCS = (long) DocumentCollection.MAX_SHARDS * Integer.MAX_VALUE;
    private static final Duration LONGEST_KEPT = Duration.ofDays(3650);

    private enum ScalingStrategy {
        AUTO_SHARD,
        REDISTRIBUTE,
        REPLACE,
        SMART_MERGE_DISTRIBUTED
    }

    /** A request whose parameters are valid. Its tasks depend on the cluster of the moment. */
    record Request(String kind, Consumer<Planning> tasks) {}

    private final Parameters parameters;
    private final @Nullable AllocationStrategy strategy;
    private final Optional<String> collections;

    Requests(Parameters parameters) {
        this.parameters = parameters;
        this.strategy = parameters
                .optional("allocation_strategy")
                .map(text -> AllocationStrategy.parse("allocation_strategy", text))
                .orElse(null);
        this.collections = parameters.optional("collection");
    }

    Request rebalance() {
        ScalingStrategy scaling = parameters.requiredChoice("scaling_strategy", ScalingStrategy.class);
        return new Request(
                scaling.name(),
                switch (scaling) {
                    case AUTO_SHARD -> autoShard();
                    case REDISTRIBUTE -> isByLoad() ? level() : redistribute();
                    case REPLACE -> replace();
                    case SMART_MERGE_DISTRIBUTED -> merge();
                });
    }

    private Consumer<Planning> onEach(Goal goal) {
        if (collections.isEmpty()) {
            throw Parameters.missing("collection");
        }
        return planning -> Names.collections(planning.topology(), collections)
                .forEach(collection -> planning.add(collection, goal));
    }

    private boolean isByLoad() {
        boolean byLoad = parameters.choice("by", List.of("size", "load")).equals(Optional.of("load"));
        if (byLoad && strategy != null) {
            throw Refusal.of("by=load places cores by load, so [allocation_strategy] cannot be given with it");
        }
        return byLoad;
    }

    private Consumer<Planning> autoShard() {
        return parameters
                .optional("isolate")
                .map(this::isolate)
                .orElseGet(() ->
                        onEach(isByLoad() ? new Goal.ShardsByLoad(numShards().orElse(null)) : shards()));
    }

    private Consumer<Planning> isolate(String routing) {
        Integer own = parameters
                .number("tenant_shards", 1, DocumentCollection.MAX_SHARDS)
                .orElse(null);
        Integer all = numShards().orElse(null);
        Function<Topology, List<String>> nodes = destinationNodes();
        if (collections.isEmpty()) {
            throw Parameters.missing("collection");
        }
        return planning -> onEach(
                        new Goal.Isolate(new Isolation(routing, own, all, nodes.apply(planning.topology())), strategy))
                .accept(planning);
    }

    private Function<Topology, List<String>> destinationNodes() {
        List<String> given = parameters
                .optional("dest_nodes")
                .map(list -> List.of(list.split(",", -1)))
                .orElse(List.of());
        return topology ->
                given.stream().map(node -> Names.node(topology, node.strip())).toList();
    }

    private int maxMoves() {
        return parameters.number("max_moves", 1, Evenness.NO_LIMIT).orElse(Evenness.NO_LIMIT);
    }

    private Consumer<Planning> level() {
        int maxMoves = maxMoves();
        return planning -> planning.level(Names.collections(planning.topology(), collections), maxMoves);
    }

    private Goal shards() {
        Optional<Integer> count = numShards();
        Optional<Long> cap = parameters.optional("size_cap").map(text -> Policy.sizeCap("size_cap", text));
        if (count.isEmpty() && cap.isEmpty()) {
            throw Refusal.of("AUTO_SHARD needs [num_shards], [size_cap] or both");
        }
        return new Goal.Shards(count.orElse(1), cap.orElse(null), strategy);
    }

    private Consumer<Planning> merge() {
        int count = numShards().orElseThrow(() -> Parameters.missing("num_shards"));
        return parameters
                .optional("dest_collection")
                .map(name -> copy(name, count))
                .orElseGet(() -> onEach(new Goal.Merge(count, strategy)));
    }

    private Consumer<Planning> copy(String name, int count) {
        String source = collections.orElseThrow(() -> Parameters.missing("collection"));
        Integer replicas =
                parameters.number("num_replicas", 0, Editor.MAX_REPLICAS).orElse(null);
        Function<Topology, List<String>> nodes = destinationNodes();
        boolean replace = parameters.flag("replace");
        Long minDocs = parameters.longNumber("min_docs", 0, MAX_MIN_DOCS).orElse(null);
        Duration kept = parameters
                .optional("keep_previous")
                .map(text -> keepPrevious(text, replace))
                .orElse(null);
        return planning -> {
            List<String> names = nodes.apply(planning.topology());
            ServingCopy copy = new ServingCopy(DocumentCollection.newId(), name, count, replicas, names);
            planning.add(
                    Names.collection(planning.topology(), source),
                    new Goal.Copy(copy, replace, strategy, minDocs, kept));
        };
    }

    private static Duration keepPrevious(String text, boolean replace) {
        if (!replace) {
            throw Refusal.of("[keep_previous] needs replace=true");
        }
        Duration kept = TimeValue.parse(text, "keep_previous");
        if (kept.isNegative() || kept.compareTo(LONGEST_KEPT) > 0) {
            throw Refusal.of("[keep_previous] must be from 0s to %dd, not [%s]".formatted(LONGEST_KEPT.toDays(), text));
        }
        return kept;
    }

    private Optional<Integer> numShards() {
        return parameters.number("num_shards", 1, DocumentCollection.MAX_SHARDS);
    }

    private Consumer<Planning> redistribute() {
        Evenness evenness = new Evenness(
                maxMoves(),
                parameters.number("min_cores_per_node", 0, Evenness.NO_LIMIT).orElse(0),
                parameters.number("max_cores_per_node", 1, Evenness.NO_LIMIT).orElse(Evenness.NO_LIMIT),
                Set.of());
        return planning -> planning.redistribute(
                Names.collections(planning.topology(), collections),
                new Goal.Spread(collections.isEmpty(), evenness, strategy));
    }

    private Consumer<Planning> replace() {
        String source = parameters.required("source_node");
        Optional<String> destination = parameters.optional("dest_node");
        return planning -> {
            Topology topology = planning.topology();
            String from = Names.node(topology, source);
            String to = destination.map(name -> Names.node(topology, name)).orElse(null);
            if (from.equals(to)) {
                throw Refusal.of("[source_node] and [dest_node] are both " + from);
            }
            // With no list, also the copies that are still being made, which no name finds.
            planning.evacuate(
                    collections.isPresent()
                            ? Names.collections(topology, collections)
                            : List.copyOf(topology.collections().values()),
                    new Goal.Evacuate(from, to, strategy));
        };
    }

    Request moveReplica() {
        return new Request(
                "MOVEREPLICA", parameters.optional("moves").map(this::moveList).orElseGet(this::oneMove));
    }

    private Consumer<Planning> oneMove() {
        String name = collections.orElseThrow(() -> Parameters.missing("collection"));
        int number = parameters.requiredNumber("shard", 0, Integer.MAX_VALUE);
        String source = parameters.required("source_node");
        Optional<String> destination = parameters.optional("dest_node");
        return planning -> {
            DocumentCollection collection = Names.collection(planning.topology(), name);
            Shard shard = ShardNumbers.shard(collection, number);
            String from = Names.node(planning.topology(), source);
            if (!shard.copies().contains(from)) {
                throw Refusal.of("shard %d of [%s] is on %s, not on %s".formatted(number, name, shard.copies(), from));
            }
            List<Move> moves = destination
                    .map(to -> List.of(Move.core(shard.id(), from, Names.node(planning.topology(), to))))
                    .orElseGet(() -> new MovePlanner(planning.survey(), Policy.remember(collection, strategy))
                            .evacuate((candidate, node) -> candidate.id() == shard.id() && node.equals(from)));
            planning.add(collection, new Goal.Moves(moves, strategy));
        };
    }

    private Consumer<Planning> moveList(String list) {
        if (collections.isPresent()) {
            throw Refusal.of("[moves] names its collections, so [collection] cannot be given with it");
        }
        return planning -> {
            Topology topology = planning.topology();
            Map<String, List<Move>> byCollection = new LinkedHashMap<>();
            for (String item : list.split(",", -1)) {
                Matcher move = MOVE.matcher(item.strip());
                if (!move.matches()) {
                    throw Refusal.of("each of [moves] must be COLLECTION/SHARD/FROM/TO, not [%s]".formatted(item));
                }
                Shard shard =
                        ShardNumbers.shard(Names.collection(topology, move.group(1)), Integer.parseInt(move.group(2)));
                byCollection
                        .computeIfAbsent(move.group(1), _ -> new ArrayList<>())
                        .add(Move.core(
                                shard.id(), Names.node(topology, move.group(3)), Names.node(topology, move.group(4))));
            }
            byCollection.forEach(
                    (name, moves) -> planning.add(Names.collection(topology, name), new Goal.Moves(moves, strategy)));
        };
    }
}
