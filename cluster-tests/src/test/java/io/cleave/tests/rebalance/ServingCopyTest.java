package io.cleave.tests.rebalance;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.LocalCluster;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** A merge into a separate collection, and the explanation of a copy that has no place. */
class ServingCopyTest {
    private static final String MERGE =
            "action=REBALANCE&scaling_strategy=SMART_MERGE_DISTRIBUTED&collection=intake&num_shards=2"
                    + "&dest_collection=served&num_replicas=1&dest_nodes=node-2,node-3";

    private final LocalCluster cluster = LocalCluster.shared();
    private final Api api = cluster.node(1);

    private void write(int from, int to) {
        String lines = IntStream.range(from, to)
                .mapToObj(id -> "{\"index\":{\"_id\":\"%d\"}}\n{\"number\":%d}\n".formatted(id, id))
                .collect(Collectors.joining());
        assertThat(api.post("/intake/_bulk", lines).ok().required("errors").asBoolean())
                .isFalse();
    }

    @Test
    void holdsEveryAcknowledgedWriteAndTakesOverTheAliases() {
        api.create("intake", 5, 0, Map.of("number", "long"));
        write(0, 300);
        cluster.rebalance(MERGE).ok();
        api.put("/served/_alias/shop", null).ok();
        write(300, 500);
        assertThat(api.count("shop")).isEqualTo(300);
        assertThat(cluster.rebalance(MERGE).status()).isEqualTo(400);

        cluster.rebalance(MERGE + "&replace=true").ok();

        api.awaitGreen("served-previous");
        assertThat(Stream.of("shop", "served", "served-previous", "intake").map(api::count))
                .containsExactly(500L, 500L, 300L, 500L);
        assertThat(api.get("/shop/_doc/499").ok().at("/_source/number").asInt()).isEqualTo(499);
        assertThat(Cores.of(cluster, "served").counts()).containsExactly(0L, 2L, 2L);
        api.delete("/intake,served,served-previous").ok();
    }

    @Test
    void explainsWhyAReplicaHasNoNode() {
        api.put(
                        "/cramped",
                        Map.of(
                                "settings",
                                Map.of(
                                        "number_of_replicas",
                                        1,
                                        "number_of_shards",
                                        1,
                                        "routing.allocation.include._name",
                                        "node-2")))
                .ok();

        JsonNode answer = api.post(
                        "/_cluster/allocation/explain", Map.of("index", "cramped", "shard", 0, "primary", false))
                .ok();

        assertThat(answer.required("can_allocate").asString()).isEqualTo("no");
        assertThat(answer.findValuesAsString("decider"))
                .containsExactly("node_filter", "one_copy_per_node", "node_filter");
        assertThat(answer.findValue("explanation").asString())
                .contains("include._name is [node-2] and node-1 has [node-1]");
        api.delete("/cramped").ok();
    }
}
