package io.cleave.node.rest.catalog;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.concurrent.Futures;
import io.cleave.engine.support.json.Errors;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.Rerouting;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.catalog.ActiveCopies;
import io.cleave.node.coordination.names.IndexOptions;
import io.cleave.node.coordination.names.IndexResolver;
import io.cleave.node.coordination.names.Selection;
import io.cleave.node.coordination.routing.Documents;
import io.cleave.node.rest.common.CommonParameters;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** Refreshes, flushes and merges collections. */
@Component
final class MaintenanceEndpoints implements Endpoints {
    private static final Duration MERGE_PATIENCE = Duration.ofDays(1);

    private final Topologies topologies;
    private final IndexResolver resolver;
    private final Documents documents;

    MaintenanceEndpoints(Topologies topologies, IndexResolver resolver, Documents documents) {
        this.topologies = topologies;
        this.resolver = resolver;
        this.documents = documents;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(
                        Need.WRITE,
                        request -> onEach(request, Rerouting.PATIENCE, documents::refresh),
                        "GET,POST /_refresh",
                        "GET,POST /{index}/_refresh")
                .add(Need.MANAGE, this::flush, "GET,POST /_flush", "GET,POST /{index}/_flush")
                .add(Need.MANAGE, this::forceMerge, "POST /_forcemerge", "POST /{index}/_forcemerge");
    }

    private Handler.Work flush(Request request) {
        // Every flush is carried out and waited for, which is the most that these can ask.
        boolean force = request.flag("force", false);
        if (!request.flag("wait_if_ongoing", true) && force) {
            throw Errors.invalid("wait_if_ongoing must be true for a force flush");
        }
        return onEach(request, Rerouting.PATIENCE, documents::flush);
    }

    private Handler.Work forceMerge(Request request) {
        request.flag("flush", true);
        if (request.flag("only_expunge_deletes", false) || !request.flag("wait_for_completion", true)) {
            throw Errors.illegalArgument(
                    "a force merge supports only false for [only_expunge_deletes], and true for [wait_for_completion]");
        }
        if (!request.has("max_num_segments")) {
            // This asks only for the merges that are due, and those start by themselves.
            return onEach(request, Rerouting.PATIENCE, documents::flush);
        }
        int segments = request.integer("max_num_segments", 1);
        if (segments < 1) {
            throw Errors.illegalArgument("[max_num_segments] must be at least 1");
        }
        return onEach(request, MERGE_PATIENCE, (id, deadline) -> documents.forceMerge(id, segments, deadline));
    }

    private Handler.Work onEach(Request request, Duration patience, BiConsumer<String, Deadline> action) {
        String expression = request.optionalVariable("index");
        IndexOptions options = CommonParameters.indexOptions(request);
        return () -> {
            Deadline deadline = Deadline.after(patience);
            Selection selection = resolver.select(topologies.current(), expression, options);
            Futures.inParallel(selection.targets(), target -> {
                try {
                    action.accept(target.collection().id(), deadline);
                } catch (CleaveException failure) {
                    if (failure.code() != ErrorCode.INDEX_NOT_FOUND
                            || selection.required().contains(target.collection().name())) {
                        throw failure;
                    }
                }
                return target;
            });
            Topology topology = topologies.current();
            List<DocumentCollection> remaining = selection.targets().stream()
                    .flatMap(target -> Stream.ofNullable(
                            topology.collections().get(target.collection().id())))
                    .toList();
            return Response.of(Map.of("_shards", ActiveCopies.summary(topology, remaining)));
        };
    }
}
