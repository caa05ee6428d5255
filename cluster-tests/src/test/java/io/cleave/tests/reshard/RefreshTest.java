package io.cleave.tests.reshard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.LocalCluster;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** When writes show in searches, on primaries and replicas alike. */
class RefreshTest {
    private final LocalCluster cluster = LocalCluster.shared();

    @Test
    void theFirstSearchOfARestingShardSeesEveryWriteAndLaterWritesShowUnasked() {
        for (int number = 1; number <= 3; number++) {
            String name = "resting-" + number;
            Api node = cluster.node(number);
            node.create(name, 1, 2, Map.of());
            node.put("/" + name + "/_doc/1", Map.of()).ok();
            assertThat(visible(node, name)).isEqualTo(1);

            node.put("/" + name + "/_doc/2", Map.of()).ok();

            await().atMost(Layouts.PATIENCE).until(() -> visible(node, name) == 2);
            node.delete("/" + name).ok();
        }
    }

    @Test
    void withRefreshesOffOnlyARefreshShowsAWrite() {
        Api node = cluster.node(1);
        node.put("/unrefreshed", Map.of("settings", Map.of("refresh_interval", "-1", "number_of_replicas", 2)))
                .ok();
        node.put("/unrefreshed/_doc/1", Map.of()).ok();
        assertThat(visible(node, "unrefreshed")).isZero();

        node.post("/unrefreshed/_refresh", null).ok();

        for (int number = 1; number <= 3; number++) {
            assertThat(visible(cluster.node(number), "unrefreshed")).isEqualTo(1);
        }
        node.delete("/unrefreshed").ok();
    }

    private static long visible(Api node, String collection) {
        return node.get("/" + collection + "/_count").ok().required("count").asLong();
    }
}
