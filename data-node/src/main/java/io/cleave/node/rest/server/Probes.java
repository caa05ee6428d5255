package io.cleave.node.rest.server;

import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.ControlLink;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.Map;
import java.util.Set;
import org.apache.lucene.util.BytesRef;
import org.springframework.stereotype.Component;

/** What an orchestrator and a monitor ask, at the paths where Spring Boot applications answer it. */
@Component
final class Probes implements Endpoints {
    private static final String LIVENESS = "/actuator/health/liveness";
    private static final String READINESS = "/actuator/health/readiness";

    private static final String STARTUP = "/actuator/health/startup";

    /** The only requests that need no credentials. */
    static final Set<String> OPEN_PATHS = Set.of(LIVENESS, READINESS, STARTUP);

    private final Topologies topologies;
    private final ControlLink link;
    private final PrometheusMeterRegistry meters;

    Probes(Topologies topologies, ControlLink link, PrometheusMeterRegistry meters) {
        this.topologies = topologies;
        this.link = link;
        this.meters = meters;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(Need.NONE, _ -> () -> status(true), "GET " + LIVENESS)
                .add(Need.NONE, _ -> () -> status(link.hasJoined()), "GET " + READINESS)
                .add(Need.NONE, _ -> () -> status(link.hasJoined() && hasCaughtUp()), "GET " + STARTUP)
                .add(Need.MONITOR, _ -> this::scrape, "GET /actuator/prometheus");
    }

    /** Whether another node could stop now. A copy whose primary is away cannot catch up, and is not waited for. */
    private boolean hasCaughtUp() {
        Topology topology = topologies.current();
        String self = topologies.localNode();
        return topology.published().stream()
                .flatMap(collection -> collection.owners().stream())
                .noneMatch(shard -> shard.copies().contains(self)
                        && !shard.inSync().contains(self)
                        && topology.isLive(shard.primary()));
    }

    private static Response status(boolean up) {
        return Response.of(up ? 200 : 503, Map.of("status", up ? "UP" : "OUT_OF_SERVICE"));
    }

    private Response scrape() {
        return new Response(200, "text/plain; version=0.0.4; charset=utf-8", new BytesRef(meters.scrape()));
    }
}
