package io.cleave.node.rest.status;

import io.cleave.model.topology.Node;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.catalog.Template;
import io.cleave.node.coordination.names.Patterns;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** The tables that the topology alone can fill. */
@Component
final class CatalogTables implements Endpoints {
    private static final Table<Template> TEMPLATES = new Table<Template>()
            .column("name,n", "template name", Template::name)
            .column("index_patterns,t", "the names that it matches", Template::patterns)
            .column("order,o,p", "its order, or its priority", Template::rank)
            .column(
                    "version,v",
                    "the version that it was given",
                    template -> template.notes().get("version"))
            .column(
                    "composed_of,c",
                    "its components",
                    template -> template.kind() == Template.Kind.TEMPLATE ? "" : template.components());
    private static final Table<Attribute> ATTRIBUTES = new Table<Attribute>()
            .column("node,name", "node name", row -> row.node.name())
            .column("host,h", "host of the node", row -> row.node.host())
            .column("ip,i", "address of the node", row -> row.node.host())
            .column("attr,attr.name", "attribute", Attribute::name)
            .column("value,attr.value", "its value", Attribute::value);
    private static final Table<String> MASTER = new Table<String>()
            .column("id", "no node: the control plane leads", name -> name)
            .column("host,h", "not shown", _ -> "-")
            .column("ip", "not shown", _ -> "-")
            .column("node,n", "the same as the id", name -> name);
    private final Topologies topologies;

    private record Attribute(Node node, String name, String value) {}

    CatalogTables(Topologies topologies) {
        this.topologies = topologies;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(
                        Need.MONITOR,
                        request -> TEMPLATES.serve(
                                request,
                                () -> templates(request, Template.Kind.TEMPLATE, Template.Kind.INDEX_TEMPLATE)),
                        "GET /_cat/templates",
                        "GET /_cat/templates/{name}")
                .add(
                        Need.MONITOR,
                        this::components,
                        "GET /_cat/component_templates",
                        "GET /_cat/component_templates/{name}")
                .add(Need.MONITOR, request -> ATTRIBUTES.serve(request, this::attributes), "GET /_cat/nodeattrs")
                .add(
                        Need.MONITOR,
                        request -> MASTER.serve(request, () -> List.of(ClusterEndpoints.MASTER)),
                        "GET /_cat/master",
                        "GET /_cat/cluster_manager")
                .add(
                        Need.MONITOR,
                        empty("Cleave has no plugins", "name,n", "component,c", "version,v"),
                        "GET /_cat/plugins")
                .add(
                        Need.MONITOR,
                        empty(
                                "a change is committed before it is answered",
                                "insertOrder,o",
                                "timeInQueue,t",
                                "priority,p",
                                "source,s"),
                        "GET /_cat/pending_tasks")
                .add(
                        Need.MONITOR,
                        _ -> () -> Response.text(routes.all().stream()
                                .map(Routes.Route::pattern)
                                .filter(path -> path.startsWith("/_cat/"))
                                .sorted()
                                .collect(Collectors.joining("\n", "", "\n"))),
                        "GET /_cat");
    }

    private static Handler empty(String reason, String... columns) {
        Table<Object> table = new Table<>();
        Stream.of(columns).forEach(names -> table.column(names, "always empty: " + reason, row -> row));
        return request -> table.serve(request, List::of);
    }

    private List<Template> templates(Request request, Template.Kind... kinds) {
        Patterns names = Patterns.of(request.optionalVariable("name"));
        return Stream.of(kinds)
                .flatMap(kind -> kind.in(topologies.current()).stream())
                .filter(template -> names.select(template.name()))
                .toList();
    }

    private Handler.Work components(Request request) {
        List<Template> users = Template.Kind.INDEX_TEMPLATE.in(topologies.current());
        return new Table<Template>()
                .column("name,n", "component name", Template::name)
                .column(
                        "version,v",
                        "the version that it was given",
                        component -> component.notes().get("version"))
                .column(
                        "alias_count,a",
                        "its aliases",
                        component -> component.blueprint().aliases().size())
                .column(
                        "settings_count,s",
                        "its settings",
                        component -> component.blueprint().settings().size())
                .column(
                        "included_in,i",
                        "the index templates that use it",
                        component -> users.stream()
                                .filter(user -> user.components().contains(component.name()))
                                .map(Template::name)
                                .toList())
                .serve(request, () -> templates(request, Template.Kind.COMPONENT_TEMPLATE));
    }

    private List<Attribute> attributes() {
        return NodeEndpoints.live(topologies.current()).stream()
                .flatMap(node -> NodeEndpoints.attributes(node).entrySet().stream()
                        .map(attribute -> new Attribute(node, attribute.getKey(), attribute.getValue())))
                .toList();
    }
}
