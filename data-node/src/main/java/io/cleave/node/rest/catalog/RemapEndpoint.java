package io.cleave.node.rest.catalog;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.json.Options;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.names.IndexOptions;
import io.cleave.node.coordination.names.IndexResolver;
import io.cleave.node.coordination.remap.RemapOrder;
import io.cleave.node.coordination.remap.Remaps;
import io.cleave.node.rest.common.CommonParameters;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import java.util.List;
import java.util.Map;
import org.springframework.stereotype.Component;

/** Changes what {@code _mapping} and {@code _settings} cannot, by indexing a collection again while it serves. */
@Component
final class RemapEndpoint implements Endpoints {
    private static final IndexOptions MUST_MATCH = new IndexOptions(false, false, true, false);

    private final Topologies topologies;
    private final IndexResolver resolver;
    private final Remaps remaps;

    RemapEndpoint(Topologies topologies, IndexResolver resolver, Remaps remaps) {
        this.topologies = topologies;
        this.resolver = resolver;
        this.remaps = remaps;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(Need.MANAGE, this::remap, "POST /{index}/_remap");
    }

    private Handler.Work remap(Request request) {
        RemapOrder order = RemapOrder.read(Options.body("remap", Json.readObject(request.requiredBody())));
        boolean dryRun = request.flag("dry_run", false);
        boolean waits = request.flag("wait_for_completion", true);
        IndexOptions options = CommonParameters.indexOptions(request, MUST_MATCH);
        Deadline deadline = CommonParameters.changeDeadline(request);
        return () -> {
            List<DocumentCollection> collections =
                    resolver.collections(topologies.current(), request.variable("index"), options);
            if (dryRun) {
                return Response.of(remaps.preview(order, collections, deadline));
            }
            return Response.of(Map.of(
                    "operation",
                    waits ? remaps.run(order, collections, deadline) : remaps.submit(order, collections, deadline)));
        };
    }
}
