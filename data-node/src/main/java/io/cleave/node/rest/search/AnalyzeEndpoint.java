package io.cleave.node.rest.search;

import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.schema.mapping.TokenReport;
import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Options;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.names.IndexOptions;
import io.cleave.node.coordination.names.IndexResolver;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import io.cleave.node.storage.index.Mappings;
import java.util.List;
import java.util.Map;
import org.springframework.stereotype.Component;

/** {@code _analyze}: the tokens that an analyser makes of a text. */
@Component
final class AnalyzeEndpoint implements Endpoints {

    private final Topologies topologies;
    private final IndexResolver resolver;
    private final Mappings mappings;

    AnalyzeEndpoint(Topologies topologies, IndexResolver resolver, Mappings mappings) {
        this.topologies = topologies;
        this.resolver = resolver;
        this.mappings = mappings;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(Need.READ, this::analyze, "GET,POST /_analyze", "GET,POST /{index}/_analyze");
    }

    private Handler.Work analyze(Request request) {
        Options options = Options.of("analyze", request.bodyObject());
        String index = request.optionalVariable("index");
        return () ->
                Response.of(TokenReport.of(options, index == null ? Mapping.of(Map.of(), Map.of()) : mappingOf(index)));
    }

    private Mapping mappingOf(String index) {
        List<DocumentCollection> collections = resolver.collections(topologies.current(), index, IndexOptions.DEFAULT);
        if (collections.size() != 1) {
            throw Errors.illegalArgument("[%s] must name exactly one index".formatted(index));
        }
        return mappings.of(collections.getFirst());
    }
}
