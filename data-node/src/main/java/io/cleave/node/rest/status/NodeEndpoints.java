package io.cleave.node.rest.status;

import static io.cleave.engine.support.json.Json.object;

import io.cleave.engine.schema.format.CleaveCodec;
import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.memory.Heap;
import io.cleave.model.text.Glob;
import io.cleave.model.topology.Node;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.catalog.ApiVersion;
import io.cleave.node.coordination.names.Patterns;
import io.cleave.node.coordination.status.NodeSurvey;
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
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** What clients ask before they start: the product and its version, and the addresses of the nodes. */
@Component
final class NodeEndpoints implements Endpoints {
    static final String CLUSTER_NAME = "cleave";

    private static final String UNKNOWN = "unknown";
    private static final Set<String> SECTIONS = Set.of("_all", "http", "transport", "os", "process", "jvm", "plugins");

    private final Topologies topologies;
    private final NodeSurvey survey;

    NodeEndpoints(Topologies topologies, NodeSurvey survey) {
        this.survey = survey;
        this.topologies = topologies;
    }

    static List<Node> live(Topology topology) {
        return topology.nodes().values().stream().filter(Node::live).toList();
    }

    /** The live nodes that a list of names, patterns, {@code _local}, roles such as {@code data:true}, and attributes picks. */
    static List<Node> selected(Topologies topologies, @Nullable String expression) {
        List<String> parts = Patterns.of(expression).parts();
        Topology topology = topologies.current();
        for (String part : parts) {
            if (!part.equals("_local")
                    && !part.contains(":")
                    && !Patterns.isPattern(part)
                    && !topology.nodes().containsKey(part)) {
                throw Errors.illegalArgument("[%s] names no node, and is no supported section; those are %s"
                        .formatted(part, new TreeSet<>(SECTIONS)));
            }
        }
        return live(topology).stream()
                .filter(node ->
                        parts.stream().anyMatch(part -> picks(part.replace("_local", topologies.localNode()), node)))
                .toList();
    }

    private static boolean picks(String part, Node node) {
        String[] pair = part.split(":", 2);
        if (pair.length == 1) {
            return Patterns.of(part).select(node.name());
        }
        return Glob.matches(
                pair[1],
                attributes(node)
                        .getOrDefault(pair[0], Boolean.toString(node.roleNames().contains(pair[0]))));
    }

    static Map<String, String> attributes(Node node) {
        Map<String, String> attributes = new TreeMap<>(node.attributes());
        attributes.put("zone", node.zone());
        return attributes;
    }

    /** What every answer about a node starts with. The map is the caller's own. */
    static Map<String, Object> identity(Node node) {
        return object(
                "name",
                node.name(),
                "transport_address",
                address(node, node.transportPort()),
                "host",
                node.host(),
                "ip",
                node.host(),
                "roles",
                node.roleNames(),
                "attributes",
                attributes(node));
    }

    /** The start of an answer from several nodes. The map is the caller's own. */
    static Map<String, Object> header(int asked, int answered) {
        return object(
                "_nodes",
                object("total", asked, "successful", answered, "failed", asked - answered),
                "cluster_name",
                CLUSTER_NAME);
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
                .writeStringProperty("number", ApiVersion.NUMBER)
                .writeStringProperty("cleave_version", release)
                .writeStringProperty("build_flavor", "default")
                .writeStringProperty("build_type", "tar")
                .writeStringProperty("build_hash", UNKNOWN)
                .writeStringProperty("build_date", UNKNOWN)
                .writeBooleanProperty("build_snapshot", release.endsWith("-SNAPSHOT"))
                .writeStringProperty("lucene_version", CleaveCodec.LUCENE_VERSION)
                .writeStringProperty("minimum_wire_compatibility_version", ApiVersion.NUMBER)
                .writeStringProperty("minimum_index_compatibility_version", ApiVersion.NUMBER)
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
        List<Node> chosen = selected(topologies, firstIsSections ? null : first);
        if (!SECTIONS.containsAll(sections.parts())) {
            throw Errors.illegalArgument(
                    "of the sections %s, only %s are supported".formatted(sections.parts(), new TreeSet<>(SECTIONS)));
        }
        request.flag("flat_settings", false);
        CommonParameters.changeDeadline(request);
        return () -> {
            Map<String, NodeSurvey.Status> statuses =
                    Stream.of("os", "process", "jvm").anyMatch(sections::select) ? survey.nodes(List.of()) : Map.of();
            Map<String, Object> nodes = new TreeMap<>();
            chosen.forEach(node -> nodes.put(node.name(), describe(node, statuses.get(node.name()), sections)));
            Map<String, Object> answer = header(nodes.size(), nodes.size());
            answer.put("nodes", nodes);
            return Response.of(answer);
        };
    }

    private static Map<String, Object> describe(Node node, NodeSurvey.@Nullable Status status, Patterns sections) {
        String http = address(node, node.httpPort());
        String transport = address(node, node.transportPort());
        Map<String, Object> about = identity(node);
        about.putAll(object(
                "version", ApiVersion.NUMBER, "build_flavor", "default", "build_type", "tar", "build_hash", UNKNOWN));
        if (sections.select("plugins")) {
            about.putAll(object("plugins", List.of(), "modules", List.of()));
        }
        if (status != null) {
            status.info()
                    .forEach((name, section) -> about.compute(name, (_, _) -> sections.select(name) ? section : null));
        }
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
