package io.cleave.node.rest.status;

import static io.cleave.engine.support.json.Json.object;

import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.model.control.CoreReport;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Health;
import io.cleave.model.topology.Node;
import io.cleave.model.topology.Shard;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.catalog.ApiVersion;
import io.cleave.node.coordination.catalog.Blocks;
import io.cleave.node.coordination.catalog.DataStream;
import io.cleave.node.coordination.catalog.IndexSettings;
import io.cleave.node.coordination.catalog.Settings;
import io.cleave.node.coordination.catalog.Template;
import io.cleave.node.coordination.names.IndexOptions;
import io.cleave.node.coordination.names.IndexResolver;
import io.cleave.node.coordination.names.Patterns;
import io.cleave.node.coordination.status.NodeSurvey;
import io.cleave.node.rest.common.CommonParameters;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToLongBiFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;
import tools.jackson.core.JsonGenerator;
import tools.jackson.databind.node.NullNode;

/** The topology in the form of Elasticsearch's cluster state, and the sums over all nodes. */
@Component
final class ClusterEndpoints implements Endpoints {
    /** What stands for Elasticsearch's master. It is not one of the nodes. */
    static final String MASTER = "control-plane";

    private static final List<String> METRICS =
            List.of("version", "master_node", "blocks", "nodes", "metadata", "routing_table", "routing_nodes");
    private static final NodeSurvey.Sizes NO_SIZES = new NodeSurvey.Sizes(Map.of());
    private static final int COPY_BYTES = 500;
    private final Topologies topologies;
    private final IndexResolver resolver;
    private final NodeSurvey survey;

    ClusterEndpoints(Topologies topologies, IndexResolver resolver, NodeSurvey survey) {
        this.topologies = topologies;
        this.resolver = resolver;
        this.survey = survey;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(
                        Need.MONITOR,
                        this::state,
                        "GET /_cluster/state",
                        "GET /_cluster/state/{metrics}",
                        "GET /_cluster/state/{metrics}/{index}")
                .add(Need.MONITOR, this::stats, "GET /_cluster/stats")
                .add(Need.MONITOR, ClusterEndpoints::pendingTasks, "GET /_cluster/pending_tasks");
    }

    /** Each change is committed before its request is answered, so a node knows of none that waits. */
    private static Handler.Work pendingTasks(Request request) {
        CommonParameters.readLocally(request);
        return () -> Response.of(Map.of("tasks", List.of()));
    }

    private Handler.Work state(Request request) {
        Patterns metrics = Patterns.of(request.optionalVariable("metrics"));
        StatsEndpoint.requireKnown(metrics, METRICS);
        String expression = request.optionalVariable("index");
        IndexOptions options = CommonParameters.indexOptions(request, IndexOptions.LENIENT);
        boolean flat = request.flag("flat_settings", false);
        CommonParameters.readLocally(request);
        return () -> {
            Topology topology = topologies.current();
            List<DocumentCollection> collections = resolver.collections(topology, expression, options);
            return Response.json(json -> {
                json.writeStartObject()
                        .writeStringProperty("cluster_name", NodeEndpoints.CLUSTER_NAME)
                        .writeStringProperty("cluster_uuid", topology.clusterId());
                METRICS.stream().filter(metrics::select).forEach(metric -> {
                    switch (metric) {
                        case "version" ->
                            json.writeNumberProperty(metric, topology.version())
                                    .writeStringProperty("state_uuid", topology.hash());
                        case "master_node" -> json.writeStringProperty(metric, MASTER);
                        case "blocks" -> json.writePOJOProperty(metric, blocks(collections));
                        case "nodes" ->
                            json.writePOJOProperty(
                                    metric,
                                    NodeEndpoints.live(topology).stream()
                                            .collect(Collectors.toMap(Node::name, NodeEndpoints::identity)));
                        case "metadata" ->
                            writeMetadata(json.writeObjectPropertyStart(metric), topology, collections, flat);
                        case "routing_table" ->
                            writeRoutingTable(json.writeObjectPropertyStart(metric), topology, collections);
                        default -> json.writePOJOProperty(metric, routingNodes(topology, collections));
                    }
                });
                json.writeEndObject();
            });
        };
    }

    private static Map<String, Object> blocks(List<DocumentCollection> collections) {
        Map<String, Object> byName = new TreeMap<>();
        collections.forEach(collection -> byName.put(collection.name(), Blocks.shown(collection)));
        byName.values().removeIf(Map.of()::equals);
        return byName.isEmpty() ? Map.of() : Map.of("indices", byName);
    }

    private static void writeMetadata(
            JsonGenerator json, Topology topology, List<DocumentCollection> collections, boolean flat) {
        Function<Template.Kind, Map<String, Object>> templates = kind ->
                kind.in(topology).stream().collect(Collectors.toMap(Template::name, template -> template.shown(flat)));
        json.writeStringProperty("cluster_uuid", topology.clusterId())
                .writePOJOProperty("templates", templates.apply(Template.Kind.TEMPLATE));
        Stream.of(Template.Kind.INDEX_TEMPLATE, Template.Kind.COMPONENT_TEMPLATE)
                .forEach(kind -> json.writePOJOProperty(kind.label(), Map.of(kind.label(), templates.apply(kind))));
        json.writeObjectPropertyStart("indices");
        for (DocumentCollection collection : collections) {
            Map<Integer, Object> terms = new TreeMap<>();
            Map<Integer, Object> inSync = new TreeMap<>();
            for (Shard shard : collection.owners()) {
                terms.put(terms.size(), shard.term());
                inSync.put(inSync.size(), shard.inSync());
            }
            json.writePOJOProperty(
                    collection.name(),
                    object(
                            "version",
                            collection.definition().version(),
                            "state",
                            CollectionTables.state(collection),
                            "settings",
                            Settings.shown(IndexSettings.of(collection), flat),
                            "mappings",
                            Map.of("_doc", collection.definition().mapping()),
                            "aliases",
                            DataStream.otherAliases(collection.definition()).keySet(),
                            "primary_terms",
                            terms,
                            "in_sync_allocations",
                            inSync));
        }
        json.writeEndObject().writeEndObject();
    }

    private static Stream<CollectionTables.Copy> copies(Topology topology, DocumentCollection collection) {
        return IntStream.range(0, collection.owners().size())
                .boxed()
                .flatMap(number -> CollectionTables.copies(topology, collection, number, NO_SIZES).stream());
    }

    private static Map<String, Object> routing(CollectionTables.Copy copy) {
        Map<String, Object> routing =
                object("state", copy.state(), "primary", copy.primary(), "shard", copy.number(), "index", copy.index());
        Node node = copy.node();
        routing.put("node", node == null ? NullNode.instance : node.name());
        routing.put("relocating_node", NullNode.instance);
        return routing;
    }

    private static void writeRoutingTable(JsonGenerator json, Topology topology, List<DocumentCollection> collections) {
        json.writeObjectPropertyStart("indices");
        collections.forEach(collection -> json.writePOJOProperty(
                collection.name(),
                Map.of(
                        "shards",
                        copies(topology, collection)
                                .collect(Collectors.groupingBy(
                                        CollectionTables.Copy::number,
                                        TreeMap::new,
                                        Collectors.mapping(ClusterEndpoints::routing, Collectors.toList()))))));
        json.writeEndObject().writeEndObject();
    }

    private static Map<String, Object> routingNodes(Topology topology, List<DocumentCollection> collections) {
        List<Object> unassigned = new ArrayList<>();
        Map<String, List<Object>> byNode = new TreeMap<>();
        NodeEndpoints.live(topology).forEach(node -> byNode.put(node.name(), new ArrayList<>()));
        collections.stream().flatMap(collection -> copies(topology, collection)).forEach(copy -> {
            MemoryAccount.current().charge(COPY_BYTES);
            Node node = copy.node();
            (node == null ? unassigned : byNode.getOrDefault(node.name(), unassigned)).add(routing(copy));
        });
        return object("unassigned", unassigned, "nodes", byNode);
    }

    private Handler.Work stats(Request request) {
        CommonParameters.changeDeadline(request);
        return () -> {
            Topology topology = topologies.current();
            List<DocumentCollection> collections = topology.published();
            Map<String, NodeSurvey.Status> statuses = survey.nodes(collections);
            Health health = Health.of(topology, collections);
            NodeSurvey.Sizes sizes = NodeSurvey.Sizes.of(statuses);
            ToLongBiFunction<Boolean, ToLongFunction<CoreReport.Size>> sum =
                    (primaries, measure) -> collections.stream()
                            .mapToLong(collection -> sizes.measure(collection, primaries, measure)
                                    .getSum())
                            .sum();
            Map<String, Object> answer = NodeEndpoints.header(
                    Math.max(statuses.size(), NodeEndpoints.live(topology).size()), statuses.size());
            answer.putAll(object(
                    "cluster_uuid",
                    topology.clusterId(),
                    "timestamp",
                    System.currentTimeMillis(),
                    "status",
                    health.status().label(),
                    "indices",
                    object(
                            "count",
                            collections.size(),
                            "shards",
                            object(
                                    "total",
                                    health.active(),
                                    "primaries",
                                    health.primaries(),
                                    "replication",
                                    (double) (health.active() - health.primaries()) / Math.max(1, health.primaries())),
                            "docs",
                            object(
                                    "count",
                                    sum.applyAsLong(true, CoreReport.Size::documents),
                                    "deleted",
                                    sum.applyAsLong(true, CoreReport.Size::deletedDocuments)),
                            "store",
                            object("size_in_bytes", sum.applyAsLong(false, CoreReport.Size::bytes))),
                    "nodes",
                    nodeSums(NodeEndpoints.live(topology), statuses.values())));
            return Response.of(answer);
        };
    }

    /** Nodes that share a machine or a disk each count it. */
    private static Map<String, Object> nodeSums(List<Node> nodes, Collection<NodeSurvey.Status> statuses) {
        ToLongFunction<ToLongFunction<NodeSurvey.Status>> sum =
                measure -> statuses.stream().mapToLong(measure).sum();
        long memory = sum.applyAsLong(status -> status.machine().memoryBytes());
        long free = sum.applyAsLong(status -> status.machine().freeMemoryBytes());
        return object(
                "count",
                object(
                        "total",
                        nodes.size(),
                        "data",
                        nodes.stream().filter(Node::holdsData).count(),
                        "ingest",
                        nodes.stream()
                                .filter(node -> node.roles().contains(Node.Role.INGEST))
                                .count(),
                        "coordinating_only",
                        nodes.stream().filter(node -> node.roles().isEmpty()).count(),
                        "master",
                        0),
                "versions",
                List.of(ApiVersion.NUMBER),
                "os",
                object(
                        "available_processors",
                        sum.applyAsLong(status -> status.machine().processors()),
                        "mem",
                        object("total_in_bytes", memory, "free_in_bytes", free, "used_in_bytes", memory - free)),
                "process",
                object(
                        "cpu",
                        object(
                                "percent",
                                sum.applyAsLong(
                                        status -> Math.max(0, status.machine().processCpuPercent())))),
                "jvm",
                object(
                        "max_uptime_in_millis",
                        statuses.stream()
                                .mapToLong(NodeSurvey.Status::uptimeMillis)
                                .max()
                                .orElse(0),
                        "mem",
                        object(
                                "heap_used_in_bytes",
                                sum.applyAsLong(NodeSurvey.Status::heapUsedBytes),
                                "heap_max_in_bytes",
                                sum.applyAsLong(NodeSurvey.Status::heapMaxBytes))),
                "fs",
                object(
                        "total_in_bytes",
                        sum.applyAsLong(NodeSurvey.Status::diskTotalBytes),
                        "available_in_bytes",
                        sum.applyAsLong(NodeSurvey.Status::diskFreeBytes)),
                "plugins",
                List.of());
    }
}
