package io.cleave.control.placement;

import static java.util.Objects.requireNonNull;

import io.cleave.control.placement.AllocationStrategy.Aim;
import io.cleave.control.placement.FlowNetwork.Edge;
import io.cleave.control.placement.FlowNetwork.Vertex;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Node;
import io.cleave.model.topology.Shard;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses nodes for new cores of one collection. Every kind of plan comes here.
 *
 * <p>Choosing core by core can paint itself into a corner: with three nodes that take two cores each, copies on
 * {a, b} and {a, b} leave only c for both copies of a third shard. So all the cores are chosen together, as a flow:
 *
 * <pre>shard -> the shard in a zone -> node -> zone -> sink</pre>
 *
 * <p>The rules set the capacities, and the strategy's aims set prices that rise with each core on an edge. The cheapest
 * flow therefore places as many cores as any layout can, meets the aims in order, and then sends the fewest bytes.
 */
final class Allocator {
    private final PlanInput survey;
    private final ClusterSettings settings;
    private final Policy policy;
    private final Load ofCollection;
    private final Load ofCluster;
    private @Nullable DocumentCollection resharded;
    private List<Shard> retired = List.of();

    /**
     * Starts from the cores that stay.
     *
     * @param ofCollection the collection's cores, without those that the plan retires
     * @param ofCluster all cores, without those that the plan retires
     */
    Allocator(PlanInput survey, ClusterSettings settings, Policy policy, Load ofCollection, Load ofCluster) {
        this.survey = survey;
        this.settings = settings;
        this.policy = policy;
        this.ofCollection = ofCollection;
        this.ofCluster = ofCluster;
    }

    /** Notes the shards whose load the new cores take over. */
    void replace(DocumentCollection collection, List<Shard> shards) {
        resharded = collection;
        retired = shards;
    }

    /** Null unless the strategy looks at load. */
    private @Nullable LoadSteps loadSteps(List<MissingCopies> demands) {
        return policy.strategy() == AllocationStrategy.LEAST_LOADED
                ? new LoadSteps(survey, resharded, retired, demands)
                : null;
    }

    /** For each demand, its new nodes: fewer than it wants if the rules allow no more. */
    List<List<String>> allocate(List<MissingCopies> demands) {
        FlowNetwork network = new FlowNetwork();
        Map<Node, Vertex> nodes = connectNodes(network, demands);
        long largest = largestTransfer(demands);
        List<Vertex> shards = new ArrayList<>();
        List<Map<String, Edge>> choices = new ArrayList<>();
        for (MissingCopies demand : demands) {
            Vertex shard = new Vertex();
            shards.add(shard);
            choices.add(connectShard(network, shard, demand, nodes, largest));
        }
        // Round by round, so that no shard gets a second copy at the cost of another's first.
        List<Integer> open =
                IntStream.range(0, demands.size()).boxed().collect(Collectors.toCollection(ArrayList::new));
        for (int round = 0; !open.isEmpty(); round++) {
            int placed = round;
            open.removeIf(index -> demands.get(index).wanted() <= placed || !network.send(shards.get(index)));
        }
        return choices.stream().map(Allocator::used).toList();
    }

    /** For each shard, its nodes with the primary first: primaries even, and then where the fewest bytes are missing. */
    List<List<String>> withPrimariesFirst(List<MissingCopies> demands, List<List<String>> copies) {
        FlowNetwork network = new FlowNetwork();
        LoadSteps steps = loadSteps(demands);
        AllocationStrategy even = steps == null ? AllocationStrategy.BALANCED : policy.strategy();
        long largest = largestTransfer(demands);
        Map<String, Vertex> nodes = new HashMap<>();
        copies.stream().flatMap(List::stream).distinct().forEach(node -> {
            Vertex vertex = new Vertex();
            nodes.put(node, vertex);
            network.connect(
                    vertex,
                    network.sink,
                    demands.size(),
                    led -> even.cost(Aim.COLLECTION_ON_NODE, ofCollection.primaries(node) + led)
                            + even.cost(Aim.CORES_ON_NODE, ofCluster.primaries(node) + led)
                            + (steps == null ? 0 : even.cost(Aim.LOAD_ON_NODE, steps.leading(node, led))));
        });
        List<Map<String, Edge>> choices = new ArrayList<>();
        for (int index = 0; index < demands.size(); index++) {
            Vertex shard = new Vertex();
            Map<String, Edge> edges = new LinkedHashMap<>();
            for (String node : copies.get(index)) {
                long price = demands.get(index).tieBreak(node, largest);
                edges.put(node, network.connect(shard, requireNonNull(nodes.get(node)), 1, _ -> price));
            }
            network.send(shard);
            choices.add(edges);
        }
        return choices.stream()
                .map(edges -> Stream.concat(used(edges).stream(), edges.keySet().stream())
                        .distinct()
                        .toList())
                .toList();
    }

    /** Why no node takes one more copy for the demand at this index, once the allocation is made. */
    List<String> objections(List<MissingCopies> demands, List<List<String>> allocation, int index) {
        if (survey.topology().nodes().isEmpty()) {
            return List.of("no data node has joined the cluster");
        }
        Set<String> holders = new HashSet<>(demands.get(index).holders());
        holders.addAll(demands.get(index).leaving());
        holders.addAll(allocation.get(index));
        long bytes = largestCore(demands);
        return survey.topology().nodes().values().stream()
                .flatMap(node -> {
                    int planned = (int) allocation.stream()
                            .filter(nodes -> nodes.contains(node.name()))
                            .count();
                    return objection(node, holders, planned, (planned + 1) * bytes).stream();
                })
                .toList();
    }

    private Optional<String> objection(Node node, Set<String> holders, int planned, long bytes) {
        int cores = ofCollection.cores(node.name()) + planned;
        return PlacementRule.firstObjection(new CandidateCore(survey, settings, policy, node, holders, cores, bytes));
    }

    private Map<Node, Vertex> connectNodes(FlowNetwork network, List<MissingCopies> demands) {
        AllocationStrategy strategy = policy.strategy();
        long bytes = largestCore(demands);
        LoadSteps steps = loadSteps(demands);
        Map<Node, Vertex> vertices = new LinkedHashMap<>();
        Map<String, List<Node>> zones = survey.topology().nodes().values().stream()
                .collect(Collectors.groupingBy(Node::zone, LinkedHashMap::new, Collectors.toList()));
        for (List<Node> members : zones.values()) {
            Vertex zone = new Vertex();
            int inZone = members.stream()
                    .mapToInt(node -> ofCollection.cores(node.name()))
                    .sum();
            network.connect(
                    zone,
                    network.sink,
                    Integer.MAX_VALUE,
                    added -> strategy.cost(Aim.COLLECTION_IN_ZONE, inZone + added));
            for (Node node : members) {
                int room = 0;
                while (room < demands.size()
                        && objection(node, Set.of(), room, (room + 1) * bytes).isEmpty()) {
                    room++;
                }
                if (room > 0) {
                    int own = ofCollection.cores(node.name());
                    int all = ofCluster.cores(node.name());
                    Vertex vertex = new Vertex();
                    vertices.put(node, vertex);
                    network.connect(
                            vertex,
                            zone,
                            room,
                            added -> strategy.cost(Aim.COLLECTION_ON_NODE, own + added)
                                    + strategy.cost(Aim.CORES_ON_NODE, all + added)
                                    + (steps == null
                                            ? 0
                                            : strategy.cost(Aim.LOAD_ON_NODE, steps.on(node.name(), added))));
                }
            }
        }
        return vertices;
    }

    private Map<String, Edge> connectShard(
            FlowNetwork network, Vertex shard, MissingCopies demand, Map<Node, Vertex> nodes, long largest) {
        Map<String, Vertex> zones = new HashMap<>();
        Map<String, Edge> choices = new LinkedHashMap<>();
        nodes.forEach((node, vertex) -> {
            if (!demand.isOn(node.name()) && demand.allowed().test(node.name())) {
                Vertex inZone = zones.computeIfAbsent(node.zone(), zone -> {
                    int held = (int) demand.holders().stream()
                            .map(survey::zoneOf)
                            .filter(zone::equals)
                            .count();
                    Vertex created = new Vertex();
                    network.connect(
                            shard,
                            created,
                            Integer.MAX_VALUE,
                            added -> policy.strategy().cost(Aim.COPIES_IN_ZONE, held + added));
                    return created;
                });
                long price = demand.tieBreak(node.name(), largest);
                choices.put(node.name(), network.connect(inZone, vertex, 1, _ -> price));
            }
        });
        return choices;
    }

    private static long largestTransfer(List<MissingCopies> demands) {
        return demands.stream().mapToLong(MissingCopies::sourceBytes).max().orElse(0);
    }

    /** Each core is counted at this size, so that no choice of cores can overfill a disk. */
    private static long largestCore(List<MissingCopies> demands) {
        return demands.stream().mapToLong(MissingCopies::bytes).max().orElse(0);
    }

    private static List<String> used(Map<String, Edge> choices) {
        return choices.entrySet().stream()
                .filter(choice -> choice.getValue().isUsed())
                .map(Map.Entry::getKey)
                .toList();
    }
}
