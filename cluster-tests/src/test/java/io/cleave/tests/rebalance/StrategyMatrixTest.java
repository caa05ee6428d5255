package io.cleave.tests.rebalance;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.tests.harness.LocalCluster;
import io.cleave.tests.traffic.Traffic;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each scaling strategy under each allocation strategy, on six nodes in three zones, under checked load. */
@Tag("long")
class StrategyMatrixTest {
    private static LocalCluster cluster;

    @BeforeAll
    static void start() {
        cluster = LocalCluster.start(6);
        cluster.node(1)
                .put("/_cluster/settings", Map.of("persistent", Map.of("cluster.autopilot.enabled", false)))
                .ok();
        // Makes node-1 and node-2 the most used, which only least_used minds more than an even spread.
        cluster.node(1)
                .put(
                        "/ballast",
                        Map.of(
                                "settings",
                                Map.of(
                                        "number_of_shards",
                                        4,
                                        "number_of_replicas",
                                        1,
                                        "routing.allocation.include._name",
                                        "node-1,node-2")))
                .ok();
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"balanced", "least_used", "least_loaded", "az_aware", "unused"})
    void keepsEveryWriteAndTheStrategysPromise(String allocation) {
        try (Traffic traffic = new Traffic(cluster, allocation, 2, 1, 1)) {
            pinTo(allocation, "node-1,node-2");
            cluster.rebalance("action=REBALANCE&scaling_strategy=REDISTRIBUTE&collection=" + allocation)
                    .ok();
            assertThat(Cores.of(cluster, allocation).counts()).startsWith(2L, 2L);
            pinTo(allocation, "");

            run(traffic, allocation, "REDISTRIBUTE", 2);
            run(traffic, allocation, "AUTO_SHARD&num_shards=3", 3);
            run(traffic, allocation, "SMART_MERGE_DISTRIBUTED&num_shards=2", 2);
            String source = Cores.of(cluster, allocation).shards().getFirst().getLast();
            run(traffic, allocation, "REPLACE&source_node=" + source, 2);
            assertThat(Cores.of(cluster, allocation).on(source)).isZero();
            cluster.rebalance("action=UNDRAIN&node=" + source).ok();
        }
        cluster.node(1).delete("/" + allocation).ok();
    }

    private static void pinTo(String collection, String nodes) {
        cluster.node(1)
                .put("/" + collection + "/_settings", Map.of("index.routing.allocation.include._name", nodes))
                .ok();
    }

    private static void run(Traffic traffic, String allocation, String scaling, int shards) {
        traffic.awaitProgress(10);

        cluster.rebalance("action=REBALANCE&scaling_strategy=%s&collection=%s&allocation_strategy=%s"
                        .formatted(scaling, allocation, allocation))
                .ok();

        Cores cores = Cores.of(cluster, allocation);
        assertThat(cores.shards()).as(scaling).hasSize(shards).allMatch(copies -> copies.size() == 2);
        if (allocation.equals("least_used")) {
            assertThat(cores.counts()).as(scaling).startsWith(0L, 0L);
        } else {
            assertThat(cores.counts()).as(scaling).allMatch(count -> count <= 1 || allocation.equals("least_loaded"));
            assertThat(cores.keepsCopiesInDifferentZones())
                    .as("%s gave %s", scaling, cores.shards())
                    .isTrue();
        }
    }
}
