package io.cleave.node.rest.status;

import static io.cleave.engine.support.json.Json.object;

import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Node;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.catalog.ActiveCopies;
import io.cleave.node.coordination.names.IndexOptions;
import io.cleave.node.coordination.names.IndexResolver;
import io.cleave.node.coordination.status.CoreSurvey;
import io.cleave.node.coordination.status.CoreSurvey.Copy;
import io.cleave.node.coordination.status.Recovery;
import io.cleave.node.coordination.status.Segment;
import io.cleave.node.rest.common.CommonParameters;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import io.cleave.node.rest.status.Table.Bytes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** The segments of each core, how it was last made or opened, and its caches. */
@Component
final class CoreEndpoints implements Endpoints {
    private static final Table<Listed> SEGMENTS = new Table<Listed>()
            .column("index,i,idx", "index name", row -> row.copy.collection().name())
            .column("shard,s,sh", "the shard's place in hash order", row -> row.copy.number())
            .column("prirep,p,pr,primaryOrReplica", "primary or replica", row -> row.copy.primary() ? "p" : "r")
            .column("ip", "address of the node", row -> row.copy.node().host())
            .column("segment,seg", "segment name", row -> row.segment.name())
            .column("generation,g,gen", "segment generation", row -> row.segment.generation())
            .column("docs.count,dc,docsCount", "documents, nested ones included", row -> row.segment.documents())
            .column("docs.deleted,dd,docsDeleted", "deleted documents", row -> row.segment.deleted())
            .column("size,si", "size of its files", row -> new Bytes(row.segment.bytes()))
            .column(
                    "size.memory,sm,sizeMemory",
                    "about the bytes of heap that it takes",
                    row -> row.segment.memoryBytes())
            .column("committed,ic,isCommitted", "whether the last commit has it", row -> row.segment.committed())
            .column("searchable,is,isSearchable", "only searchable segments are listed", _ -> true)
            .column("version,v,ver", "the Lucene that wrote it", row -> row.segment.version())
            .column("compound,ico,isCompound", "whether it is a compound file", row -> row.segment.compound())
            .onRequest()
            .column(
                    "id",
                    "id of the node, which is its name",
                    row -> row.copy.node().name());
    private static final Table<Recovered> RECOVERIES = new Table<Recovered>()
            .column("index,i,idx", "index name", row -> row.copy.collection().name())
            .column("shard,s,sh", "the shard's place in hash order", row -> row.copy.number())
            .column("time,t,ti", "how long it took", row -> new Table.Millis(row.recovery.millis()))
            .column(
                    "type,ty",
                    "where the data came from",
                    row -> row.recovery.type().name().toLowerCase(Locale.ROOT))
            .column("stage,st", "index or done", row -> row.stage().toLowerCase(Locale.ROOT))
            .column(
                    "source_node,snode",
                    "the primary's node, for a replica",
                    row -> Objects.toString(row.recovery.source(), "n/a"))
            .column(
                    "target_host,thost",
                    "host of the node",
                    row -> row.copy.node().host())
            .column(
                    "target_node,tnode",
                    "name of the node",
                    row -> row.copy.node().name())
            .column(
                    "bytes_total,bt",
                    "size of the core now",
                    row -> new Bytes(row.copy.details().size().bytes()))
            .onRequest()
            .column("start_time_millis,start_millis", "when it began", row -> row.recovery.startMillis())
            .column("stop_time_millis,stop_millis", "when it ended, or 0", row -> row.recovery.stopMillis());

    private final Topologies topologies;
    private final IndexResolver resolver;
    private final CoreSurvey survey;

    private record Listed(Copy copy, Segment segment) {}

    private record Recovered(Copy copy, Recovery recovery) {
        String stage() {
            return recovery.isDone() ? "DONE" : "INDEX";
        }
    }

    private record Found(Map<String, Integer> shards, List<Copy> copies) {}

    CoreEndpoints(Topologies topologies, IndexResolver resolver, CoreSurvey survey) {
        this.topologies = topologies;
        this.resolver = resolver;
        this.survey = survey;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(Need.VIEW, this::segments, "GET /_segments", "GET /{index}/_segments")
                .add(Need.MONITOR, this::segmentTable, "GET /_cat/segments", "GET /_cat/segments/{index}")
                .add(Need.VIEW, this::recoveries, "GET /_recovery", "GET /{index}/_recovery")
                .add(
                        Need.MONITOR,
                        request -> RECOVERIES.serve(request, recovered(request)),
                        "GET /_cat/recovery",
                        "GET /_cat/recovery/{index}")
                .add(Need.MANAGE, this::clearCaches, "POST /_cache/clear", "POST /{index}/_cache/clear");
    }

    private Supplier<Found> finder(Request request, CoreSurvey.Segments segments) {
        IndexOptions options = CommonParameters.indexOptions(request);
        return () -> {
            Topology topology = topologies.current();
            List<DocumentCollection> collections =
                    resolver.collections(topology, request.optionalVariable("index"), options);
            return new Found(
                    ActiveCopies.summary(topology, collections), survey.copies(topology, collections, segments));
        };
    }

    /** By shard number, what is shown of each of its copies, with where that copy is. */
    static Map<Integer, List<Object>> byShard(List<Copy> copies, Function<Copy, Map<String, Object>> shown) {
        Map<Integer, List<Object>> shards = new TreeMap<>();
        for (Copy copy : copies) {
            boolean started = copy.collection()
                    .owners()
                    .get(copy.number())
                    .inSync()
                    .contains(copy.node().name());
            Map<String, Object> about = object(
                    "routing",
                    object(
                            "state",
                            started ? "STARTED" : "INITIALIZING",
                            "primary",
                            copy.primary(),
                            "node",
                            copy.node().name()));
            about.putAll(shown.apply(copy));
            shards.computeIfAbsent(copy.number(), _ -> new ArrayList<>()).add(about);
        }
        return shards;
    }

    private static Stream<Listed> listed(Copy copy) {
        return Optional.ofNullable(copy.details().segments()).stream()
                .flatMap(List::stream)
                .map(segment -> new Listed(copy, segment));
    }

    private Handler.Work segmentTable(Request request) {
        Supplier<Found> found = finder(request, CoreSurvey.Segments.LIST);
        return SEGMENTS.serve(
                request,
                () -> found.get().copies.stream().flatMap(CoreEndpoints::listed).toList());
    }

    private Handler.Work segments(Request request) {
        Supplier<Found> finder = finder(request, CoreSurvey.Segments.LIST);
        return () -> {
            Found found = finder.get();
            return Response.json(json -> {
                json.writeStartObject()
                        .writePOJOProperty("_shards", found.shards)
                        .writeObjectPropertyStart("indices");
                found.copies.stream()
                        .filter(copy -> copy.details().segments() != null)
                        .collect(Collectors.groupingBy(
                                copy -> copy.collection().name(), TreeMap::new, Collectors.toList()))
                        .forEach((name, copies) -> json.writePOJOProperty(
                                name, Map.of("shards", byShard(copies, CoreEndpoints::describeSegments))));
                json.writeEndObject().writeEndObject();
            });
        };
    }

    private static Map<String, Object> describeSegments(Copy copy) {
        List<Segment> segments = listed(copy).map(Listed::segment).toList();
        Map<String, Object> byName = new LinkedHashMap<>();
        segments.forEach(segment -> byName.put(
                segment.name(),
                object(
                        "generation",
                        segment.generation(),
                        "num_docs",
                        segment.documents(),
                        "deleted_docs",
                        segment.deleted(),
                        "size_in_bytes",
                        segment.bytes(),
                        "committed",
                        segment.committed(),
                        "search",
                        true,
                        "version",
                        segment.version(),
                        "compound",
                        segment.compound(),
                        "attributes",
                        Map.of())));
        return object(
                "num_committed_segments",
                segments.stream().filter(Segment::committed).count(),
                "num_search_segments",
                segments.size(),
                "segments",
                byName);
    }

    private Supplier<List<Recovered>> recovered(Request request) {
        Supplier<Found> found = finder(request, CoreSurvey.Segments.LEAVE);
        boolean activeOnly = request.flag("active_only", false);
        return () -> found.get().copies.stream()
                .flatMap(copy -> Optional.ofNullable(copy.details().recovery()).stream()
                        .map(recovery -> new Recovered(copy, recovery)))
                .filter(row -> !(activeOnly && row.recovery.isDone()))
                .toList();
    }

    private Handler.Work recoveries(Request request) {
        Supplier<List<Recovered>> rows = recovered(request);
        return () -> Response.of(rows.get().stream()
                .collect(Collectors.groupingBy(
                        row -> row.copy.collection().name(),
                        TreeMap::new,
                        Collectors.collectingAndThen(
                                Collectors.mapping(CoreEndpoints::describe, Collectors.toList()),
                                shards -> Map.of("shards", shards)))));
    }

    private static Map<String, Object> describe(Recovered row) {
        Recovery recovery = row.recovery;
        Node node = row.copy.node();
        return object(
                "id",
                row.copy.number(),
                "type",
                recovery.type(),
                "stage",
                row.stage(),
                "primary",
                row.copy.primary(),
                "start_time_in_millis",
                recovery.startMillis(),
                "stop_time_in_millis",
                recovery.isDone() ? recovery.stopMillis() : null,
                "total_time_in_millis",
                recovery.millis(),
                "source",
                object("id", recovery.source(), "name", recovery.source()),
                "target",
                object(
                        "id",
                        node.name(),
                        "name",
                        node.name(),
                        "host",
                        node.host(),
                        "ip",
                        node.host(),
                        "transport_address",
                        NodeEndpoints.address(node, node.transportPort())),
                "index",
                object(
                        "size",
                        object("total_in_bytes", row.copy.details().size().bytes())));
    }

    /** No query or answer is ever cached, so only the decoded values of fields can be cleared. */
    private Handler.Work clearCaches(Request request) {
        boolean others = Stream.of("query", "request")
                .map(cache -> request.flag(cache, false))
                .toList()
                .contains(true);
        Supplier<Found> found = finder(
                request,
                request.flag("fielddata", false) || !others
                        ? CoreSurvey.Segments.CLEAR_CACHES
                        : CoreSurvey.Segments.LEAVE);
        return () -> Response.of(Map.of("_shards", found.get().shards));
    }
}
