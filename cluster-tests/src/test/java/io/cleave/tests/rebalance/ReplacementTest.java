package io.cleave.tests.rebalance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.tests.harness.Answer;
import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.LocalCluster;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** A copy that takes the place of a collection that serves, and the way back. */
class ReplacementTest {
    private final LocalCluster cluster = LocalCluster.shared();
    private final Api api = cluster.node(1);

    private Answer copy(String from, String to, String options) {
        return cluster.rebalance(
                "action=REBALANCE&scaling_strategy=SMART_MERGE_DISTRIBUTED&num_shards=1&collection=%s&dest_collection=%s%s"
                        .formatted(from, to, options));
    }

    private void create(String name, int documents, Map<String, Object> settings) {
        api.put("/" + name, Map.of("settings", settings)).ok();
        if (documents > 0) {
            api.post("/%s/_bulk?refresh".formatted(name), "{\"index\":{}}\n{}\n".repeat(documents))
                    .ok();
        }
    }

    private JsonNode settings(String name) {
        return api.get("/%s/_settings?flat_settings".formatted(name))
                .ok()
                .required(name)
                .required("settings");
    }

    @Test
    void aBuildThatLostItsDocumentsIsRefusedOrRolledBack() {
        create("rp-empty", 0, Map.of());
        create("rp-shop", 10, Map.of());
        api.put("/rp-shop/_alias/rp-front", null).ok();

        Answer refused = copy("rp-empty", "rp-shop", "&replace=true");
        assertThat(refused.status()).isEqualTo(400);
        assertThat(refused.text()).contains("has 0 documents, less than half of the 10", "min_docs");
        assertThat(copy("rp-empty", "rp-shop", "&replace=true&dry_run=true").status())
                .isEqualTo(400);
        assertThat(api.count("rp-front")).isEqualTo(10);
        copy("rp-empty", "rp-shop", "&replace=true&min_docs=0").ok();
        await().atMost(Layouts.PATIENCE).until(() -> api.count("rp-front") == 0);

        for (int repeat = 0; repeat < 2; repeat++) {
            cluster.rebalance("action=ROLLBACK&collection=rp-shop&async=rp-once")
                    .ok();
        }

        await().atMost(Layouts.PATIENCE).until(() -> api.count("rp-front") == 10);
        assertThat(Stream.of("rp-shop", "rp-shop-previous").map(api::count)).containsExactly(10L, 0L);
        assertThat(settings("rp-shop-previous").has("index.lifecycle.expiration_date"))
                .isTrue();
        api.delete("/rp-empty,rp-shop,rp-shop-previous").ok();
    }

    @Test
    void theServingCollectionKeepsItsOwnSettings() {
        create("rp-intake", 5, Map.of("refresh_interval", "-1", "number_of_replicas", 0));
        create("rp-own", 5, Map.of("max_result_window", 50_000, "number_of_replicas", 2));

        copy("rp-intake", "rp-own", "&replace=true").ok();

        await().atMost(Layouts.PATIENCE).until(() -> api.get("/rp-own-previous").status() == 200);
        JsonNode settings = settings("rp-own");
        assertThat(settings.path("index.max_result_window").asString("")).isEqualTo("50000");
        assertThat(settings.required("index.number_of_replicas").asInt()).isEqualTo(2);
        assertThat(settings.has("index.refresh_interval")).isFalse();
        api.delete("/rp-intake,rp-own,rp-own-previous").ok();
    }

    @Test
    void aCopyHasNoPolicyNoAgeAndCanLeaveItsNodes() {
        create("rp-aged", 5, Map.of("creation_date", 1000, "lifecycle.name", "rp-absent", "number_of_replicas", 0));
        long before = System.currentTimeMillis();

        copy("rp-aged", "rp-young", "&dest_nodes=node-2").ok();

        api.awaitGreen("rp-young");
        assertThat(settings("rp-young").propertyNames())
                .noneMatch(name -> name.contains("lifecycle") || name.contains("allocation"));
        assertThat(settings("rp-young").required("index.creation_date").asLong())
                .isGreaterThanOrEqualTo(before);
        assertThat(Cores.of(cluster, "rp-young").counts()).containsExactly(0L, 1L, 0L);
        cluster.rebalance(
                        "action=REBALANCE&scaling_strategy=REPLACE&collection=rp-young&source_node=node-2&dest_node=node-3")
                .ok();
        api.delete("/rp-aged,rp-young").ok();
    }
}
