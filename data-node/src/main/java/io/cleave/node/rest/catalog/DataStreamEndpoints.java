package io.cleave.node.rest.catalog;

import io.cleave.engine.support.json.Json;
import io.cleave.model.access.Privilege;
import io.cleave.model.control.CoreReport;
import io.cleave.model.lifecycle.Ageing;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Health;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.access.Caller;
import io.cleave.node.coordination.catalog.ActiveCopies;
import io.cleave.node.coordination.catalog.AliasChanges;
import io.cleave.node.coordination.catalog.Catalog;
import io.cleave.node.coordination.catalog.DataStream;
import io.cleave.node.coordination.catalog.Template;
import io.cleave.node.coordination.names.IndexOptions;
import io.cleave.node.coordination.names.IndexResolver;
import io.cleave.node.coordination.names.Patterns;
import io.cleave.node.coordination.status.NodeSurvey;
import io.cleave.node.rest.common.Acknowledged;
import io.cleave.node.rest.common.CommonParameters;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** Creates, shows and deletes data streams. */
@Component
final class DataStreamEndpoints implements Endpoints {
    private final Topologies topologies;
    private final IndexResolver resolver;
    private final Catalog catalog;
    private final NodeSurvey survey;

    DataStreamEndpoints(Topologies topologies, IndexResolver resolver, Catalog catalog, NodeSurvey survey) {
        this.survey = survey;
        this.topologies = topologies;
        this.resolver = resolver;
        this.catalog = catalog;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(Need.MANAGE, this::create, "PUT /_data_stream/{name}")
                .add(Need.VIEW, this::get, "GET /_data_stream", "GET /_data_stream/{name}")
                .add(Need.VIEW, this::stats, "GET /_data_stream/_stats", "GET /_data_stream/{name}/_stats")
                .add(Need.MANAGE, this::delete, "DELETE /_data_stream/{name}");
    }

    private Handler.Work create(Request request) {
        String name = request.variable("name");
        Caller.current().require(Privilege.MANAGE, name);
        return Acknowledged.change(
                catalog, request, topology -> catalog.planStream(topology, name).edits());
    }

    private List<DataStream> selected(Topology topology, Patterns names, Privilege privilege) {
        for (String name : names.plainNames()) {
            Caller.current().require(privilege, name);
            if (DataStream.of(resolver.alias(topology, name)).isEmpty()) {
                throw IndexResolver.notFound(name);
            }
        }
        return resolver.aliases(topology).values().stream()
                .flatMap(aliases -> DataStream.of(aliases).stream())
                .filter(stream ->
                        names.select(stream.name()) && Caller.current().may(privilege, stream.name()))
                .toList();
    }

    private Handler.Work get(Request request) {
        Patterns names = Patterns.of(request.optionalVariable("name"));
        // No stream is hidden or closed.
        boolean expands =
                IndexOptions.DEFAULT.expanding(request.list("expand_wildcards")).expandOpen();
        CommonParameters.readLocally(request);
        return () -> {
            Topology topology = topologies.current();
            return Response.of(Map.of(
                    "data_streams",
                    selected(topology, names, Privilege.VIEW).stream()
                            .filter(stream -> expands || names.plainNames().contains(stream.name()))
                            .map(stream -> describe(topology, stream))
                            .toList()));
        };
    }

    private static Map<String, Object> describe(Topology topology, DataStream stream) {
        Map<String, Object> about = new LinkedHashMap<>();
        about.put("name", stream.name());
        about.put("timestamp_field", Map.of("name", DataStream.TIMESTAMP));
        about.put(
                "indices",
                stream.collections().stream()
                        .map(collection -> Map.of("index_name", collection.name(), "index_uuid", collection.id()))
                        .toList());
        about.put("generation", stream.generation());
        about.put("status", Health.of(topology, stream.collections()).status().name());
        Template.ofStream(topology, stream.name()).ifPresent(template -> about.put("template", template.name()));
        Ageing.policy(stream.collections().getLast()).ifPresent(policy -> about.put("ilm_policy", policy));
        about.put(
                "next_generation_managed_by",
                about.containsKey("ilm_policy") ? "Index Lifecycle Management" : "Unmanaged");
        about.put("prefer_ilm", true);
        Stream.of("hidden", "system", "replicated", "rollover_on_write").forEach(flag -> about.put(flag, false));
        return about;
    }

    private Handler.Work stats(Request request) {
        Patterns names = Patterns.of(request.optionalVariable("name"));
        return () -> {
            Topology topology = topologies.current();
            List<DataStream> streams = selected(topology, names, Privilege.VIEW);
            List<DocumentCollection> all = streams.stream()
                    .flatMap(stream -> stream.collections().stream())
                    .toList();
            NodeSurvey.Sizes sizes = survey.sizes(all);
            ToLongFunction<List<DocumentCollection>> bytes = collections -> collections.stream()
                    .mapToLong(collection -> sizes.measure(collection, false, CoreReport.Size::bytes)
                            .getSum())
                    .sum();
            return Response.of(Json.object(
                    "_shards",
                    ActiveCopies.summary(topology, all),
                    "data_stream_count",
                    streams.size(),
                    "backing_indices",
                    all.size(),
                    "total_store_size_bytes",
                    bytes.applyAsLong(all),
                    "data_streams",
                    streams.stream()
                            .map(stream -> Json.object(
                                    "data_stream",
                                    stream.name(),
                                    "backing_indices",
                                    stream.collections().size(),
                                    "store_size_bytes",
                                    bytes.applyAsLong(stream.collections())))
                            .toList()));
        };
    }

    private Handler.Work delete(Request request) {
        Patterns names = Patterns.of(request.variable("name"));
        return Acknowledged.change(catalog, request, topology -> {
            CollectionEndpoints.refuseDestructivePatterns(topology, names);
            AliasChanges changes = new AliasChanges(topology, resolver);
            selected(topology, names, Privilege.MANAGE).forEach(changes::delete);
            return changes.edits();
        });
    }
}
