package io.cleave.tests.tenants;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.LocalCluster;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class TenantsTest {
    private static final String RESHARD = "action=REBALANCE&scaling_strategy=AUTO_SHARD&collection=tenants";

    private final LocalCluster cluster = LocalCluster.shared();
    private final Api api = cluster.node(1);

    private int shardsSearched(TenantTraffic traffic, String tenant) {
        return traffic.search(api, tenant).at("/_shards/total").asInt();
    }

    @Test
    void aLargeTenantIsCutIsolatedAndJoinedAgainUnderTraffic() {
        try (TenantTraffic traffic = new TenantTraffic(cluster, "tenants", 7000)) {
            traffic.awaitSamples(7);
            cluster.reshard("tenants", 7);
            assertThat(traffic.sizes()).hasSize(7).allMatch(size -> size <= 1300);
            assertThat(shardsSearched(traffic, TenantTraffic.LARGE)).isBetween(5, 7);
            assertThat(shardsSearched(traffic, "tenant-1")).isEqualTo(1);
            assertThat(api.put(
                                    "/tenants/_mapping",
                                    "{\"properties\":{\"kin\":{\"type\":\"join\",\"relations\":{\"a\":\"b\"}}}}")
                            .text())
                    .contains("must be added by a remap");

            cluster.rebalance(RESHARD + "&isolate=acme&tenant_shards=2&num_shards=4&dest_nodes=node-2,node-3")
                    .ok();
            assertThat(traffic.sizes()).filteredOn(size -> size > 2200).hasSize(2);
            assertThat(Layouts.shards(cluster, "tenants"))
                    .filteredOn(shard -> shard.required("range").asString().contains("."))
                    .hasSize(2)
                    .noneMatch(shard -> shard.toString().contains("node-1"));

            JsonNode busiest = await().atMost(Layouts.PATIENCE)
                    .until(
                            () -> cluster.rebalance("action=LOADSTATUS").ok().at("/load/tenants/0"),
                            tenant -> tenant.path("routing").asString("").equals(TenantTraffic.LARGE)
                                    && tenant.path("bytes").asLong(0) > 0);
            assertThat(List.of("cpu_millis", "searches", "writes"))
                    .allMatch(figure -> busiest.required(figure).asLong() > 0);

            // The new shards have yet to report their load.
            await().atMost(Layouts.PATIENCE)
                    .untilAsserted(() ->
                            cluster.rebalance(RESHARD + "&by=load&num_shards=3").ok());
            assertThat(shardsSearched(traffic, TenantTraffic.LARGE)).isBetween(2, 3);
            await().atMost(Layouts.PATIENCE)
                    .untilAsserted(() -> cluster.rebalance(
                                    "action=REBALANCE&scaling_strategy=REDISTRIBUTE&collection=tenants&by=load")
                            .ok());

            cluster.reshard("tenants", 1);
            assertThat(shardsSearched(traffic, TenantTraffic.LARGE)).isEqualTo(1);
        }
    }

    @Test
    void anImpossibleIsolationIsRefusedByName() {
        api.create("tenants", 1, 0, Map.of());
        assertThat(cluster.rebalance(RESHARD + "&isolate=acme&num_shards=2").text())
                .contains("must be at least 3");
        assertThat(cluster.rebalance(RESHARD + "&isolate=acme&by=load").text())
                .contains("does not take the parameters [by]");
        assertThat(cluster.rebalance(RESHARD + "&by=load&num_shards=2").text()).contains("no load has been measured");
        api.delete("/tenants").ok();
    }
}
