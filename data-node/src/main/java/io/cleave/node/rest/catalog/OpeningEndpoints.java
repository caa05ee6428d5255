package io.cleave.node.rest.catalog;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.concurrent.Futures;
import io.cleave.engine.support.json.Errors;
import io.cleave.model.control.Edit;
import io.cleave.model.definition.CollectionSettings;
import io.cleave.model.definition.Definition;
import io.cleave.model.lifecycle.Ageing;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.catalog.ActiveCopies;
import io.cleave.node.coordination.catalog.Blocks;
import io.cleave.node.coordination.catalog.Catalog;
import io.cleave.node.coordination.names.IndexOptions;
import io.cleave.node.coordination.names.IndexResolver;
import io.cleave.node.coordination.names.Patterns;
import io.cleave.node.coordination.routing.Documents;
import io.cleave.node.rest.common.CommonParameters;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.springframework.stereotype.Component;

/** Closes and opens collections. A closed one keeps its cores, so opening it takes no time and closing it frees nothing. */
@Component
final class OpeningEndpoints implements Endpoints {
    private static final IndexOptions CLOSED_ONES = new IndexOptions(false, true, false, false, true);
    private final Topologies topologies;
    private final IndexResolver resolver;
    private final Catalog catalog;
    private final Documents documents;

    OpeningEndpoints(Topologies topologies, IndexResolver resolver, Catalog catalog, Documents documents) {
        this.topologies = topologies;
        this.resolver = resolver;
        this.catalog = catalog;
        this.documents = documents;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(Need.MANAGE, request -> change(request, true), "POST /{index}/_close")
                .add(Need.MANAGE, request -> change(request, false), "POST /{index}/_open");
    }

    private Handler.Work change(Request request, boolean close) {
        String expression = request.variable("index");
        IndexOptions options = CommonParameters.indexOptions(request, close ? IndexOptions.DEFAULT : CLOSED_ONES);
        ActiveCopies copies = CommonParameters.activeCopies(request, 1);
        Deadline deadline = CommonParameters.changeDeadline(request);
        return () -> {
            List<DocumentCollection> chosen = new ArrayList<>();
            boolean everywhere = catalog.change(
                    topology -> {
                        CollectionEndpoints.refuseDestructivePatterns(topology, Patterns.of(expression));
                        chosen.clear();
                        chosen.addAll(resolver.collections(topology, expression, options));
                        return chosen.stream()
                                .filter(collection -> collection.isClosed() != close)
                                .map(collection -> edit(collection, close))
                                .toList();
                    },
                    deadline);
            Map<String, Object> answer = new LinkedHashMap<>(Map.of("acknowledged", everywhere));
            answer.put(
                    "shards_acknowledged",
                    chosen.stream().allMatch(collection -> copies.await(topologies, collection.id(), deadline)));
            if (close) {
                // With nothing left to replay, a new analyser can never meet a document that was written under the old
                // one.
                Futures.inParallel(chosen, collection -> {
                    documents.flush(collection.id(), deadline);
                    return collection;
                });
                answer.put(
                        "indices",
                        chosen.stream()
                                .collect(Collectors.toMap(DocumentCollection::name, _ -> Map.of("closed", true))));
            }
            return Response.of(answer);
        };
    }

    private static Edit edit(DocumentCollection collection, boolean close) {
        Blocks.requireChangeable(collection);
        Ageing.streamWrittenTo(collection).filter(_ -> close).ifPresent(stream -> {
            throw Errors.illegalArgument("index [%s] is the write index for data stream [%s] and cannot be closed"
                    .formatted(collection.name(), stream));
        });
        Definition old = collection.definition();
        Map<String, Object> settings = new TreeMap<>(old.settings());
        settings.compute(CollectionSettings.CLOSED.name(), (_, _) -> close ? "true" : null);
        return new Edit.Redefine(collection.id(), old.withSettings(old.replicas(), settings));
    }
}
