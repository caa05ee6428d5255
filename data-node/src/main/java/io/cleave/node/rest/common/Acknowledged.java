package io.cleave.node.rest.common;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.model.control.Edit;
import io.cleave.model.topology.Topology;
import io.cleave.node.coordination.catalog.Catalog;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The answer to a change of the catalog, which says only whether every node has it. */
public final class Acknowledged {
    private Acknowledged() {}

    public static Response of(boolean byEveryNode) {
        return Response.of(Map.of("acknowledged", byEveryNode));
    }

    /** The work of a request that commits a plan. */
    public static Handler.Work change(Catalog catalog, Request request, Function<Topology, List<Edit>> plan) {
        Deadline deadline = CommonParameters.changeDeadline(request);
        return () -> of(catalog.change(plan, deadline));
    }
}
