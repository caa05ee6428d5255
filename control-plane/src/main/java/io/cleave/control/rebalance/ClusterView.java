package io.cleave.control.rebalance;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.cleave.control.membership.Membership;
import io.cleave.control.placement.DrainedNodes;
import io.cleave.control.placement.Policy;
import io.cleave.control.placement.ShardNumbers;
import io.cleave.control.placement.Usage;
import io.cleave.control.state.ClusterState;
import io.cleave.model.control.CoreReport;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Health;
import io.cleave.model.topology.Levels;
import io.cleave.model.topology.Shard;
import io.cleave.model.topology.Topology;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The answer to CLUSTERSTATUS. */
record ClusterView(
        String id,
        long topologyVersion,
        int level,
        Levels controlPlaneLevels,
        String health,
        List<String> reasons,
        List<String> liveNodes,
        Map<String, NodeView> nodes,
        Map<String, CollectionView> collections) {

    /** {@code joined} is true once the node has told this control plane of all its cores. */
    record NodeView(
            String host,
            int httpPort,
            String zone,
            Map<String, String> attributes,
            Levels levels,
            boolean live,
            boolean joined,
            boolean drained,
            int cores,
            int primaries,
            Usage.@Nullable Disk disk) {}

    record CollectionView(String id, String health, int replicas, String allocationStrategy, List<ShardView> shards) {}

    /** {@code shard} is absent while the shard is being built or retired. */
    @JsonInclude(JsonInclude.Include.NON_ABSENT)
    record ShardView(OptionalInt shard, int id, String range, String state, long term, List<CoreView> cores) {}

    @JsonInclude(JsonInclude.Include.NON_NULL)
    record CoreView(
            String node,
            boolean primary,
            boolean inSync,
            @Nullable String phase,
            CoreReport.@Nullable Size size,
            @Nullable String failure) {}

    static ClusterView of(ClusterState state, Membership membership, List<DocumentCollection> shown) {
        Topology topology = state.topology();
        Map<String, NodeView> nodes = new TreeMap<>();
        topology.nodes()
                .forEach((name, node) -> nodes.put(
                        name,
                        new NodeView(
                                node.host(),
                                node.httpPort(),
                                node.zone(),
                                node.attributes(),
                                node.levels(),
                                node.live(),
                                node.live() && membership.hasJoined(name),
                                DrainedNodes.contains(topology, name),
                                state.load().cores(name),
                                state.load().primaries(name),
                                membership.disk(name))));
        Map<String, CollectionView> collections = new TreeMap<>();
        for (DocumentCollection collection : shown) {
            collections.put(
                    collection.name(),
                    new CollectionView(
                            collection.id(),
                            Health.of(topology, collection).status().label(),
                            collection.definition().replicas(),
                            Policy.of(collection.definition()).strategy().label(),
                            collection
                                    .shards()
                                    .map(shard -> shard(collection, shard, membership))
                                    .toList()));
        }
        return new ClusterView(
                topology.clusterId(),
                topology.version(),
                Levels.of(topology),
                Levels.OWN,
                Health.of(topology, shown).status().label(),
                Health.reasons(topology, shown),
                nodes.keySet().stream().filter(topology::isLive).toList(),
                nodes,
                collections);
    }

    private static ShardView shard(DocumentCollection collection, Shard shard, Membership membership) {
        List<CoreView> cores = new ArrayList<>();
        for (String node : shard.copies()) {
            CoreReport report = membership.report(node, collection.coreOf(shard));
            cores.add(new CoreView(
                    node,
                    node.equals(shard.primary()),
                    shard.inSync().contains(node),
                    report == null ? null : label(report.phase()),
                    report == null ? null : report.size(),
                    report == null ? null : report.failure()));
        }
        return new ShardView(
                ShardNumbers.of(collection, shard.id()),
                shard.id(),
                shard.range().toString(),
                label(shard.state()),
                shard.term(),
                cores);
    }

    private static String label(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }
}
