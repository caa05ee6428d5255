package io.cleave.node.rest.status;

import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Node;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.catalog.ApiVersion;
import io.cleave.node.coordination.status.Machine;
import io.cleave.node.coordination.status.NodeSurvey;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Routes;
import io.cleave.node.rest.status.Table.Bytes;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** The tables of the live nodes. */
@Component
final class NodeTables implements Endpoints {
    private static final Table<Row> NODES = new Table<Row>()
            .column("ip,i", "address", row -> row.node.host())
            .column(
                    "heap.percent,hp,heapPercent",
                    "used heap in percent",
                    row -> row.measure(status -> 100 * status.heapUsedBytes() / status.heapMaxBytes()))
            .column("ram.percent,rp,ramPercent", "used memory in percent", row -> row.machine(Machine::memoryPercent))
            .column("cpu", "recent CPU use in percent", row -> row.machine(Machine::cpuPercent))
            .column("load_1m,l", "load average", row -> row.load(0))
            .column("load_5m", "load average", row -> row.load(1))
            .column("load_15m", "load average", row -> row.load(2))
            .column(
                    "node.role,r,role,nodeRole",
                    "d for data, i for ingest, - for a node that only coordinates",
                    row -> row.node.roles().isEmpty()
                            ? "-"
                            : row.node.roleNames().stream()
                                    .map(role -> role.substring(0, 1))
                                    .collect(Collectors.joining()))
            .column("master,m", "never a data node: the control plane leads", _ -> "-")
            .column("name,n", "node name", row -> row.node.name())
            .onRequest()
            .column("id,nodeId", "node id, which is its name", row -> row.node.name())
            .column("pid,p", "process id", row -> row.machine(Machine::pid))
            .column(
                    "jdk,j",
                    "version of Java",
                    row -> row.machine(machine -> machine.platform().jdk()))
            .column(
                    "ram.max,rm,ramMax",
                    "memory of the machine",
                    row -> row.bytes(status -> status.machine().memoryBytes()))
            .column(
                    "ram.current,rc,ramCurrent",
                    "used memory",
                    row -> row.bytes(status ->
                            status.machine().memoryBytes() - status.machine().freeMemoryBytes()))
            .column("file_desc.current,fdc", "open files", row -> row.machine(Machine::openFiles))
            .column("file_desc.max,fdm", "most open files", row -> row.machine(Machine::maxFiles))
            .column("disk.used,du,diskUsed", "used disk", row -> row.bytes(NodeTables::diskUsed))
            .column(
                    "disk.used_percent,dup,diskUsedPercent",
                    "used disk in percent",
                    row -> row.measure(NodeTables::diskPercent))
            .column("zone", "the node's zone", row -> row.node.zone())
            .column("port,po", "transport port", row -> row.node.transportPort())
            .column("http_address,http", "HTTP address", row -> NodeEndpoints.address(row.node, row.node.httpPort()))
            .column("version,v", "version of the API", _ -> ApiVersion.NUMBER)
            .column("heap.current,hc,heapCurrent", "used heap", row -> row.bytes(NodeSurvey.Status::heapUsedBytes))
            .column("heap.max,hm,heapMax", "largest heap", row -> row.bytes(NodeSurvey.Status::heapMaxBytes))
            .column("disk.avail,d,da,disk,diskAvail", "free disk", row -> row.bytes(NodeSurvey.Status::diskFreeBytes))
            .column("disk.total,dt,diskTotal", "size of the disk", row -> row.bytes(NodeSurvey.Status::diskTotalBytes))
            .column(
                    "uptime,u",
                    "time since the start",
                    row -> row.measure(status -> status.uptimeMillis() / 1000 + "s"));

    private static final Table<Row> ALLOCATION = new Table<Row>()
            .column(
                    "shards,s",
                    "cores on the node",
                    row -> row.measure(status -> status.cores().size()))
            .column(
                    "disk.indices,di,diskIndices",
                    "size of the cores",
                    row -> row.bytes(status -> status.cores().stream()
                            .mapToLong(core -> core.size().bytes())
                            .sum()))
            .column("disk.used,du,diskUsed", "used disk", row -> row.bytes(NodeTables::diskUsed))
            .column("disk.avail,da,diskAvail", "free disk", row -> row.bytes(NodeSurvey.Status::diskFreeBytes))
            .column("disk.total,dt,diskTotal", "size of the disk", row -> row.bytes(NodeSurvey.Status::diskTotalBytes))
            .column("disk.percent,dp,diskPercent", "used disk in percent", row -> row.measure(NodeTables::diskPercent))
            .column("host,h", "host of the node", row -> row.node.host())
            .column("ip", "address of the node", row -> row.node.host())
            .column("node,n", "name of the node", row -> row.node.name());

    private final Topologies topologies;
    private final NodeSurvey survey;

    /** The status is null if the node did not answer. */
    private record Row(Node node, NodeSurvey.@Nullable Status status) {
        @Nullable
        Object measure(Function<NodeSurvey.Status, Object> measure) {
            return status == null ? null : measure.apply(status);
        }

        @Nullable
        Object machine(Function<Machine, @Nullable Object> measure) {
            return status == null ? null : measure.apply(status.machine());
        }

        @Nullable
        Object load(int position) {
            return machine(machine ->
                    machine.load(position) == null ? null : String.format(Locale.ROOT, "%.2f", machine.load(position)));
        }

        @Nullable
        Object bytes(ToLongFunction<NodeSurvey.Status> measure) {
            return measure(known -> new Bytes(measure.applyAsLong(known)));
        }
    }

    NodeTables(Topologies topologies, NodeSurvey survey) {
        this.topologies = topologies;
        this.survey = survey;
    }

    private static long diskPercent(NodeSurvey.Status status) {
        return 100 * diskUsed(status) / Math.max(1, status.diskTotalBytes());
    }

    private static long diskUsed(NodeSurvey.Status status) {
        return status.diskTotalBytes() - status.diskFreeBytes();
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(Need.MONITOR, this::nodes, "GET /_cat/nodes")
                .add(Need.MONITOR, this::allocation, "GET /_cat/allocation", "GET /_cat/allocation/{nodes}");
    }

    private Handler.Work nodes(Request request) {
        // An id is a name, and never shortened.
        request.flag("full_id", true);
        return NODES.serve(request, () -> rows(null, List.of()));
    }

    private Handler.Work allocation(Request request) {
        return ALLOCATION.serve(
                request,
                () -> rows(
                        request.optionalVariable("nodes"), topologies.current().published()));
    }

    private List<Row> rows(@Nullable String nodes, Collection<DocumentCollection> collections) {
        Map<String, NodeSurvey.Status> statuses = survey.nodes(collections);
        return NodeEndpoints.selected(topologies, nodes).stream()
                .map(node -> new Row(node, statuses.get(node.name())))
                .toList();
    }
}
