package io.cleave.node.rest.status;

import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.rest.common.CommonParameters;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.stereotype.Component;

/** What log shippers ask before they use lifecycle policies and data streams. Cleave has one edition, with both. */
@Component
final class LicenseEndpoints implements Endpoints {
    private static final Map<String, Boolean> ON = Map.of("available", true, "enabled", true);

    private final Topologies topologies;

    LicenseEndpoints(Topologies topologies) {
        this.topologies = topologies;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(Need.ANY, this::license, "GET /_license").add(Need.ANY, _ -> this::features, "GET /_xpack");
    }

    /** Shippers go on only for an active licence of a type that they know, and "basic" is the one that costs nothing. */
    private Map<String, Object> terms() {
        Map<String, Object> terms = new TreeMap<>(
                Map.of("uid", topologies.current().clusterId(), "type", "basic", "mode", "basic", "status", "active"));
        // The Java client requires these. Nothing is issued, and nothing is limited.
        terms.putAll(Map.of(
                "issue_date",
                Instant.EPOCH.toString(),
                "issue_date_in_millis",
                0,
                "start_date_in_millis",
                -1,
                "issued_to",
                "anyone",
                "issuer",
                "cleave",
                "max_nodes",
                Integer.MAX_VALUE));
        return terms;
    }

    private Handler.Work license(Request request) {
        CommonParameters.readLocally(request);
        return () -> Response.of(Map.of("license", terms()));
    }

    private Response features() {
        return Response.of(Map.of("license", terms(), "features", Map.of("ilm", ON, "data_streams", ON)));
    }
}
