package io.cleave.model.load;

import io.cleave.model.topology.CoreId;
import java.time.Duration;
import java.util.List;

/** A node's heaviest cores, tenants and users in the last {@link #INTERVAL}. One that is lost is not sent again. */
public record LoadReport(
        String node, Effort total, List<Share<CoreId>> cores, List<Share<Tenant>> tenants, List<Share<String>> users) {
    /** Takes a report, like the calls of {@code ControlProtocol}, and gives true. */
    public static final String PATH = "/internal/load";

    public static final Duration INTERVAL = Duration.ofSeconds(5);

    public record Share<K>(K of, Effort effort) {}
}
