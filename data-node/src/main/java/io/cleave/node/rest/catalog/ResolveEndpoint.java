package io.cleave.node.rest.catalog;

import io.cleave.model.definition.CollectionSettings;
import io.cleave.model.lifecycle.Ageing;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.access.Caller;
import io.cleave.node.coordination.catalog.DataStream;
import io.cleave.node.coordination.names.Alias;
import io.cleave.node.coordination.names.IndexOptions;
import io.cleave.node.coordination.names.IndexResolver;
import io.cleave.node.coordination.names.Patterns;
import io.cleave.node.rest.common.CommonParameters;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.springframework.stereotype.Component;

/** Says which collections, aliases and data streams an expression names. */
@Component
final class ResolveEndpoint implements Endpoints {
    private final Topologies topologies;
    private final IndexResolver resolver;

    ResolveEndpoint(Topologies topologies, IndexResolver resolver) {
        this.topologies = topologies;
        this.resolver = resolver;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(Need.VIEW, this::resolve, "GET /_resolve/index/{index}");
    }

    private Handler.Work resolve(Request request) {
        // A lone star is short for the collections alone, and two match the aliases too.
        String expression = Patterns.of(request.variable("index")).parts().stream()
                .map(part -> part.equals("*") || part.equals("_all") ? "**" : part)
                .collect(Collectors.joining(","));
        IndexOptions options = CommonParameters.indexOptions(request);
        return () -> {
            Topology topology = topologies.current();
            List<Object> collections = new ArrayList<>();
            List<Object> aliases = new ArrayList<>();
            List<Object> streams = new ArrayList<>();
            for (String name : new TreeSet<>(resolver.names(topology, expression, options, Caller.current())
                    .keySet())) {
                DocumentCollection collection = topology.named(name);
                List<Alias> members = resolver.alias(topology, name);
                Optional<DataStream> stream = DataStream.of(members);
                if (collection != null) {
                    collections.add(describe(collection));
                } else if (stream.isPresent()) {
                    streams.add(Map.of(
                            "name",
                            name,
                            "timestamp_field",
                            DataStream.TIMESTAMP,
                            "backing_indices",
                            stream.get().collections().stream()
                                    .map(DocumentCollection::name)
                                    .toList()));
                } else {
                    aliases.add(Map.of(
                            "name",
                            name,
                            "indices",
                            members.stream()
                                    .map(member -> member.collection().name())
                                    .toList()));
                }
            }
            return Response.of(Map.of("indices", collections, "aliases", aliases, "data_streams", streams));
        };
    }

    private static Map<String, Object> describe(DocumentCollection collection) {
        Map<String, Object> about = new TreeMap<>(Map.of("name", collection.name()));
        String state = collection.isClosed() ? "closed" : "open";
        about.put(
                "attributes",
                CollectionSettings.HIDDEN.in(collection.definition()) ? List.of("hidden", state) : List.of(state));
        Set<String> aliases = DataStream.otherAliases(collection.definition()).keySet();
        if (!aliases.isEmpty()) {
            about.put("aliases", aliases);
        }
        Ageing.stream(collection).ifPresent(stream -> about.put("data_stream", stream));
        return about;
    }
}
