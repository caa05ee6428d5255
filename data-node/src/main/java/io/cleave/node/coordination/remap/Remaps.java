package io.cleave.node.coordination.remap;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.model.access.Privilege;
import io.cleave.model.control.ControlProtocol;
import io.cleave.model.control.RemapRequest;
import io.cleave.model.error.CleaveException;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.ControlLink;
import io.cleave.node.cluster.topology.Rerouting;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.access.Caller;
import io.cleave.node.coordination.catalog.Catalog;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.springframework.stereotype.Component;

/** Has the control plane run a remap, once this node has found it sound. */
@Component
public final class Remaps {
    private final Topologies topologies;
    private final ControlLink link;
    private final Catalog catalog;
    private final RemapPreviews previews;

    Remaps(Topologies topologies, ControlLink link, Catalog catalog, RemapPreviews previews) {
        this.topologies = topologies;
        this.link = link;
        this.catalog = catalog;
        this.previews = previews;
    }

    /** The Rebalance API's plan, and a preview for each collection. */
    public Map<String, Object> preview(RemapOrder order, List<DocumentCollection> collections, Deadline deadline) {
        RemapRequest request = request(order, collections, RemapRequest.Mode.DRY_RUN);
        return Map.of(
                "plan",
                link.remap(request, deadline).shown(),
                "previews",
                request.parts().stream().map(previews::of).toList());
    }

    /** The operation as it stands once it is stored. */
    public Map<String, Object> submit(RemapOrder order, List<DocumentCollection> collections, Deadline deadline) {
        return spread(link.remap(request(order, collections, RemapRequest.Mode.SUBMIT), deadline));
    }

    /** The operation once it has completed and every node knows. Otherwise this throws the reason. */
    public Map<String, Object> run(RemapOrder order, List<DocumentCollection> collections, Deadline deadline) {
        RemapRequest request = request(order, collections, RemapRequest.Mode.WAIT);
        RemapRequest.Reply reply = link.remap(request, deadline);
        while (!reply.ended()) {
            reply = await(request);
        }
        ControlProtocol.Failure failure = reply.failure();
        if (failure != null) {
            throw new CleaveException(failure.code(), failure.reason());
        }
        return spread(reply);
    }

    /** So that the caller's next request meets the same rules, through any node. */
    private Map<String, Object> spread(RemapRequest.Reply reply) {
        topologies.await(reply.topologyVersion(), Rerouting.PATIENCE);
        catalog.spread(Deadline.NEVER);
        return reply.shown();
    }

    private RemapRequest.Reply await(RemapRequest stored) {
        try {
            return link.remap(
                    new RemapRequest(stored.id(), stored.requester(), stored.mode(), List.of()),
                    Deadline.after(Rerouting.PATIENCE));
        } catch (CleaveException failure) {
            throw new CleaveException(
                    failure.code(),
                    "the operation [%s] is stored and goes on, but %s".formatted(stored.id(), failure.reason()));
        }
    }

    private RemapRequest request(RemapOrder order, List<DocumentCollection> collections, RemapRequest.Mode mode) {
        Caller caller = Caller.current();
        // A remap's errors and previews show documents.
        collections.forEach(collection -> caller.require(Privilege.READ, collection.name()));
        Topology topology = topologies.current();
        return new RemapRequest(
                UUID.randomUUID().toString(),
                caller.identity().label(),
                mode,
                collections.stream()
                        .map(collection -> order.on(collection, topology))
                        .toList());
    }
}
