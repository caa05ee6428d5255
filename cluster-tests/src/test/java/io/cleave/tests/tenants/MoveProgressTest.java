package io.cleave.tests.tenants;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.model.topology.RateLimit;
import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.LocalCluster;
import java.util.Collections;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class MoveProgressTest {
    private static final String NAME = "moving";
    private static final String PIN = "index.routing.allocation.require._name";

    private final LocalCluster cluster = LocalCluster.shared();
    private final Api api = cluster.node(1);

    @AfterEach
    void cleanUp() {
        api.limitRate(RateLimit.COPYING, null);
        api.delete("/" + NAME).ok();
        cluster.rebalance("action=UNDRAIN&node=node-1");
    }

    @Test
    @Tag("long")
    void aMoveThatHasEndedStillCounts() {
        api.put("/" + NAME, Map.of("settings", Map.of("number_of_shards", 2, "number_of_replicas", 0, PIN, "node-1")))
                .ok();
        api.addNoise(NAME, 100);
        String heavy = new Random(1).longs(100_000).mapToObj(Long::toHexString).collect(Collectors.joining(" "));
        api.put("/moving/_doc/heavy?refresh=true", Map.of("heavy", heavy)).ok();
        api.put("/moving/_settings", Collections.singletonMap(PIN, null)).ok();
        String drain = "action=REBALANCE&scaling_strategy=REPLACE&collection=moving&source_node=node-1";
        await().atMost(Layouts.PATIENCE)
                .until(() -> cluster.rebalance(drain + "&dry_run=true")
                                .ok()
                                .findValue("bytes_to_send")
                                .asLong()
                        > 1_000_000);
        api.limitRate(RateLimit.COPYING, "64kb");
        cluster.rebalance(drain + "&async=moving").ok();

        JsonNode task = await().atMost(Layouts.PATIENCE)
                .until(
                        () -> Layouts.status(cluster, "moving")
                                .findValue("tasks")
                                .required(0),
                        running -> running.required("percent").asInt() == 50);

        assertThat(task.at("/work/bytes")).isEqualTo(task.required("bytes_to_send"));
        assertThat(task.at("/work/bytes_done").asLong())
                .isPositive()
                .isLessThan(task.at("/work/bytes").asLong());
    }
}
