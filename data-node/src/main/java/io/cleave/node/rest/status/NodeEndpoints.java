package io.cleave.node.rest.status;

import io.cleave.engine.schema.format.CleaveCodec;
import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.memory.Heap;
import io.cleave.model.topology.Node;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.names.Patterns;
import io.cleave.node.rest.common.CommonParameters;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import io.netty.util.NetUtil;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.springframework.stereotype.Component;

/** What clients ask before they start: the product and its version, and the addresses of the nodes. */
@Component
final class NodeEndpoints implements Endpoints {
    static final String CLUSTER_NAME = "cleave";
    /** The release of Elasticsearch whose API this is. Clients choose their behaviour by it. */
    static final String API_VERSION = "9.0.0";

    private static final String UNKNOWN = "unknown";
    private static final Set<String> SECTIONS = Set.of("_all", "http", "transport");

    private final Topologies topologies;

    NodeEndpoints(Topologies topologies) {
        this.topologies = topologies;
    }

    static List<Node> live(Topology topology) {
        return topology.nodes().values().stream().filter(Node::live).toList();
    }

    static String address(Node node, int port) {
        return NetUtil.toSocketAddressString(node.host(), port);
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(Need.ANY, _ -> this::about, "GET /")
                .add(Need.MONITOR, this::nodes, "GET /_nodes", "GET /_nodes/{first}", "GET /_nodes/{first}/{sections}");
    }

    private Response about() {
        String release = Objects.requireNonNullElse(getClass().getPackage().getImplementationVersion(), UNKNOWN);
        return Response.json(json -> json.writeStartObject()
                .writeStringProperty("name", topologies.localNode())
                .writeStringProperty("cluster_name", CLUSTER_NAME)
                .writeStringProperty("cluster_uuid", topologies.current().clusterId())
                .writeObjectPropertyStart("version")
                .writeStringProperty("number", API_VERSION)
                .writeStringProperty("cleave_version", release)
                .writeStringProperty("build_flavor", "default")
                .writeStringProperty("build_type", "tar")
                .writeStringProperty("build_hash", UNKNOWN)
                .writeStringProperty("build_date", UNKNOWN)
                .writeBooleanProperty("build_snapshot", release.endsWith("-SNAPSHOT"))
                .writeStringProperty("lucene_version", CleaveCodec.LUCENE_VERSION)
                .writeStringProperty("minimum_wire_compatibility_version", API_VERSION)
                .writeStringProperty("minimum_index_compatibility_version", API_VERSION)
                .writeEndObject()
                // Older clients compare this text.
                .writeStringProperty("tagline", "You Know, for Search")
                .writeEndObject());
    }

    /** With one variable, the path names either sections or nodes. */
    private Handler.Work nodes(Request request) {
        String first = Objects.requireNonNullElse(request.optionalVariable("first"), "_all");
        String second = request.optionalVariable("sections");
        boolean firstIsSections =
                second == null && SECTIONS.containsAll(Patterns.of(first).parts());
        Patterns sections = Patterns.of(firstIsSections ? first : Objects.requireNonNullElse(second, "_all"));
        Patterns names = Patterns.of(firstIsSections ? "_all" : first.replace("_local", topologies.localNode()));
        Topology topology = topologies.current();
        if (!SECTIONS.containsAll(sections.parts())
                || !topology.nodes().keySet().containsAll(names.plainNames())) {
            throw Errors.illegalArgument(
                    "[%s] names neither a node nor one of the sections [http, transport]".formatted(request.path()));
        }
        request.flag("flat_settings", false);
        CommonParameters.changeDeadline(request);
        return () -> {
            Map<String, Object> nodes = new TreeMap<>();
            live(topology).stream()
                    .filter(node -> names.select(node.name()))
                    .forEach(node -> nodes.put(node.name(), describe(node, sections)));
            Map<String, Integer> counts = Map.of("total", nodes.size(), "successful", nodes.size(), "failed", 0);
            return Response.of(new TreeMap<>(Map.of("_nodes", counts, "cluster_name", CLUSTER_NAME, "nodes", nodes)));
        };
    }

    private static Map<String, Object> describe(Node node, Patterns sections) {
        Map<String, String> attributes = new TreeMap<>(node.attributes());
        attributes.put("zone", node.zone());
        String http = address(node, node.httpPort());
        String transport = address(node, node.transportPort());
        Map<String, Object> about = new TreeMap<>(Map.of(
                "name",
                node.name(),
                "host",
                node.host(),
                "ip",
                node.host(),
                "transport_address",
                transport,
                "version",
                API_VERSION,
                "build_flavor",
                "default",
                "build_type",
                "tar",
                "build_hash",
                UNKNOWN,
                "roles",
                node.roleNames(),
                "attributes",
                attributes));
        // The Java client insists on these. Elasticsearch's numbers mean nothing here.
        about.putAll(Map.of("component_versions", Map.of(), "index_version", 0, "transport_version", 0));
        if (sections.select("http")) {
            about.put(
                    "http",
                    Map.of(
                            "bound_address",
                            List.of(http),
                            "publish_address",
                            http,
                            "max_content_length_in_bytes",
                            Heap.BODY));
        }
        if (sections.select("transport")) {
            about.put(
                    "transport",
                    Map.of("bound_address", List.of(transport), "publish_address", transport, "profiles", Map.of()));
        }
        return about;
    }
}
