package io.cleave.node.rest.search;

import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.names.IndexOptions;
import io.cleave.node.coordination.names.IndexResolver;
import io.cleave.node.rest.common.CommonParameters;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import io.cleave.node.storage.index.Mappings;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.springframework.stereotype.Component;

/** {@code _mapping/field}, which needs only the topology. */
@Component
final class FieldEndpoints implements Endpoints {
    private final Topologies topologies;
    private final IndexResolver resolver;
    private final Mappings mappings;

    FieldEndpoints(Topologies topologies, IndexResolver resolver, Mappings mappings) {
        this.topologies = topologies;
        this.resolver = resolver;
        this.mappings = mappings;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(
                Need.VIEW, this::definitions, "GET /_mapping/field/{fields}", "GET /{index}/_mapping/field/{fields}");
    }

    /** The mappings that a request names, by their collections' names. */
    private Supplier<Map<String, Mapping>> reached(Request request) {
        IndexOptions options = CommonParameters.indexOptions(request);
        return () -> {
            Map<String, Mapping> reached = new TreeMap<>();
            resolver.collections(topologies.current(), request.optionalVariable("index"), options)
                    .forEach(collection -> reached.put(collection.name(), mappings.of(collection)));
            return reached;
        };
    }

    private Handler.Work definitions(Request request) {
        Supplier<Map<String, Mapping>> reached = reached(request);
        List<String> patterns = List.of(request.variable("fields").split(",", -1));
        boolean withDefaults = request.flag("include_defaults", false);
        var _ = request.flag("local", false);
        return () -> {
            Map<String, Object> answer = new TreeMap<>();
            reached.get().forEach((index, mapping) -> {
                Map<String, Object> fields = new TreeMap<>();
                patterns.stream()
                        .flatMap(pattern -> mapping.declaredMatching(pattern).stream())
                        .forEach(field -> {
                            Map<String, Object> definition = new TreeMap<>(withDefaults ? field.defaults() : Map.of());
                            definition.putAll(mapping.definitionOf(field));
                            fields.put(
                                    field.name(),
                                    Map.of(
                                            "full_name",
                                            field.name(),
                                            "mapping",
                                            Map.of(
                                                    field.name()
                                                            .substring(
                                                                    field.name().lastIndexOf('.') + 1),
                                                    definition)));
                        });
                answer.put(index, Map.of("mappings", fields));
            });
            return Response.of(answer);
        };
    }
}
