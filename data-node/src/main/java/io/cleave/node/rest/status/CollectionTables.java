package io.cleave.node.rest.status;

import io.cleave.model.control.CoreReport.Size;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Health;
import io.cleave.model.topology.Node;
import io.cleave.model.topology.Shard;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.catalog.DataStream;
import io.cleave.node.coordination.catalog.IndexSettings;
import io.cleave.node.coordination.names.Alias;
import io.cleave.node.coordination.names.IndexOptions;
import io.cleave.node.coordination.names.IndexResolver;
import io.cleave.node.coordination.names.Patterns;
import io.cleave.node.coordination.status.NodeSurvey;
import io.cleave.node.rest.common.CommonParameters;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Routes;
import io.cleave.node.rest.status.Table.Bytes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** The tables of collections, their shards and their aliases, and of the cluster's health. */
@Component
final class CollectionTables implements Endpoints {
    private static final Table<Summary> INDICES = new Table<Summary>()
            .column(
                    "health,h",
                    "current health status",
                    row -> row.health.status().label())
            .column("status,s", "open or close", row -> state(row.collection))
            .column("index,i,idx", "index name", row -> row.collection.name())
            .column("uuid,id", "index uuid", row -> row.collection.id())
            .column(
                    "pri,p,shards.primary",
                    "number of shards",
                    row -> row.collection.owners().size())
            .column(
                    "rep,r,shards.replica",
                    "number of replicas",
                    row -> row.collection.definition().replicas())
            .column("docs.count,dc,docsCount", "documents, nested ones included", row -> row.sum(true, Size::documents))
            .column("docs.deleted,dd,docsDeleted", "deleted documents", row -> row.sum(true, Size::deletedDocuments))
            .column("store.size,ss,storeSize", "size of all copies", row -> row.bytes(false))
            .column("pri.store.size", "size of the primaries", row -> row.bytes(true))
            .onRequest()
            .column("creation.date,cd", "in milliseconds", row -> IndexSettings.creationDate(row.collection))
            .column(
                    "creation.date.string,cds",
                    "as text",
                    row -> Instant.ofEpochMilli(IndexSettings.creationDate(row.collection)));

    private static final Table<Copy> SHARDS = new Table<Copy>()
            .column("index,i,idx", "index name", Copy::index)
            .column("shard,s,sh", "the shard's place in hash order", Copy::number)
            .column("prirep,p,pr,primaryOrReplica", "primary or replica", copy -> copy.primary ? "p" : "r")
            .column("state,st", "shard state", Copy::state)
            .column(
                    "docs,d,dc",
                    "documents, nested ones included",
                    copy -> copy.size == null ? null : copy.size.documents())
            .column(
                    "store,sto",
                    "size of the segment files",
                    copy -> copy.size == null ? null : new Bytes(copy.size.bytes()))
            .column("ip", "address of the node", copy -> copy.node == null ? null : copy.node.host())
            .column("node,n", "name of the node", copy -> copy.node == null ? null : copy.node.name())
            .onRequest()
            .column("id", "id of the node, which is its name", copy -> copy.node == null ? null : copy.node.name())
            .column(
                    "unassigned.reason,ur",
                    "NODE_LEFT if a node of the shard is away",
                    copy -> copy.node == null && copy.nodeLeft ? "NODE_LEFT" : null)
            .column("range", "the routing hashes that the shard holds", copy -> copy.shard.range())
            .column("term", "rises with each new primary", copy -> copy.shard.term());

    private static final Table<Alias> ALIASES = new Table<Alias>()
            .column("alias,a", "alias name", Alias::name)
            .column(
                    "index,i,idx",
                    "index alias points to",
                    alias -> alias.collection().name())
            .column(
                    "filter,f,fi",
                    "whether it filters",
                    alias -> alias.options().isFiltered() ? "*" : "-")
            .column(
                    "routing.index,ri,routingIndex",
                    "index routing",
                    alias -> Objects.toString(alias.options().indexRouting(), "-"))
            .column(
                    "routing.search,rs,routingSearch",
                    "search routing",
                    alias -> Objects.toString(alias.options().searchRouting(), "-"))
            .column(
                    "is_write_index,w,isWriteIndex",
                    "write index",
                    alias -> Objects.toString(alias.options().writeIndex(), "-"));

    private final Topologies topologies;
    private final IndexResolver resolver;
    private final NodeSurvey survey;

    private record Summary(DocumentCollection collection, Health health, NodeSurvey.Sizes sizes) {
        @Nullable
        Long sum(boolean primariesOnly, ToLongFunction<Size> measure) {
            return collection.isClosed()
                    ? null
                    : sizes.measure(collection, primariesOnly, measure).getSum();
        }

        @Nullable
        Bytes bytes(boolean primariesOnly) {
            Long bytes = sum(primariesOnly, Size::bytes);
            return bytes == null ? null : new Bytes(bytes);
        }
    }

    record Copy(
            String index,
            int number,
            Shard shard,
            boolean primary,
            String state,
            @Nullable Node node,
            @Nullable Size size,
            boolean nodeLeft) {}

    CollectionTables(Topologies topologies, IndexResolver resolver, NodeSurvey survey) {
        this.topologies = topologies;
        this.resolver = resolver;
        this.survey = survey;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(Need.VIEW, this::indices, "GET /_cat/indices", "GET /_cat/indices/{index}")
                .add(Need.MONITOR, this::shards, "GET /_cat/shards", "GET /_cat/shards/{index}")
                .add(Need.MONITOR, this::aliases, "GET /_cat/aliases", "GET /_cat/aliases/{name}")
                .add(Need.MONITOR, this::health, "GET /_cat/health");
    }

    static String state(DocumentCollection collection) {
        return collection.isClosed() ? "close" : "open";
    }

    private Handler.Work indices(Request request) {
        IndexOptions options = CommonParameters.indexOptions(request, IndexOptions.OPEN_AND_CLOSED);
        // The sizes of the primaries are always shown.
        request.flag("pri", false);
        Health.Colour only = request.has("health") ? request.choice("health", Health.Colour.GREEN) : null;
        return INDICES.serve(request, () -> {
            Topology topology = topologies.current();
            List<DocumentCollection> collections =
                    resolver.collections(topology, request.optionalVariable("index"), options);
            NodeSurvey.Sizes sizes = survey.sizes(collections);
            return collections.stream()
                    .map(collection -> new Summary(collection, Health.of(topology, collection), sizes))
                    .filter(row -> only == null || row.health.status() == only)
                    .toList();
        });
    }

    private Handler.Work shards(Request request) {
        return SHARDS.serve(request, () -> {
            Topology topology = topologies.current();
            List<DocumentCollection> collections =
                    resolver.collections(topology, request.optionalVariable("index"), IndexOptions.EVERYTHING);
            NodeSurvey.Sizes sizes = survey.sizes(collections);
            return collections.stream()
                    .flatMap(
                            collection -> IntStream.range(0, collection.owners().size())
                                    .boxed()
                                    .flatMap(number -> copies(topology, collection, number, sizes).stream()))
                    .toList();
        });
    }

    /** The primary, the replicas, and a row for each replica that has no node. */
    static List<Copy> copies(Topology topology, DocumentCollection collection, int number, NodeSurvey.Sizes sizes) {
        Shard shard = collection.owners().get(number);
        List<Copy> copies = new ArrayList<>();
        boolean nodeLeft = !shard.copies().stream().allMatch(topology::isLive);
        for (String name : shard.copies()) {
            boolean primary = name.equals(shard.primary());
            boolean live = topology.isLive(name);
            boolean started =
                    shard.state() == Shard.State.ACTIVE && shard.inSync().contains(name);
            if (live || primary) {
                String state = !live ? "UNASSIGNED" : started ? "STARTED" : "INITIALIZING";
                Node node = live ? topology.nodes().get(name) : null;
                Size size = sizes.of(collection.coreOf(shard), name);
                copies.add(
                        primary ? 0 : copies.size(),
                        new Copy(collection.name(), number, shard, primary, state, node, size, nodeLeft));
            }
        }
        while (copies.size() <= collection.definition().replicas()) {
            copies.add(new Copy(collection.name(), number, shard, false, "UNASSIGNED", null, null, nodeLeft));
        }
        return copies;
    }

    private Handler.Work aliases(Request request) {
        Patterns names = Patterns.of(request.optionalVariable("name"));
        boolean hiddenToo =
                IndexOptions.LENIENT.expanding(request.list("expand_wildcards")).expandHidden();
        return ALIASES.serve(
                request,
                () -> resolver.aliases(topologies.current()).values().stream()
                        .flatMap(List::stream)
                        .filter(alias -> names.select(alias.name())
                                && !DataStream.isOne(alias)
                                && (hiddenToo || !alias.options().isHidden()))
                        .toList());
    }

    private Handler.Work health(Request request) {
        Topology topology = topologies.current();
        int nodes = NodeEndpoints.live(topology).size();
        Table<Health> table = request.flag("ts", true) ? new Table<Health>().clock() : new Table<>();
        return table.column("cluster,cl", "cluster name", _ -> NodeEndpoints.CLUSTER_NAME)
                .column("status,st", "health status", health -> health.status().label())
                .column("node.total,nt", "live nodes", _ -> nodes)
                .column(
                        "node.data,nd",
                        "live nodes that hold data",
                        _ -> NodeEndpoints.live(topology).stream()
                                .filter(Node::holdsData)
                                .count())
                .column("shards,sh", "active copies", Health::active)
                .column("pri,p", "active primaries", Health::primaries)
                .column("relo,r", "relocating copies", Health::relocating)
                .column("init,i", "initializing copies", Health::initializing)
                .column("unassign,u", "unassigned copies", Health::unassigned)
                .column("unassign.pri,up", "shards that cannot serve", Health::unassignedPrimaries)
                .column("pending_tasks,pt", "none: a change is committed before it is answered", _ -> 0)
                .column("max_task_wait_time,mtwt", "of the pending tasks", _ -> "-")
                .column(
                        "active_shards_percent,asp",
                        "active copies in percent",
                        health -> String.format(Locale.ROOT, "%.1f%%", health.activePercent()))
                .serve(request, () -> List.of(Health.of(topology, topology.published())));
    }
}
