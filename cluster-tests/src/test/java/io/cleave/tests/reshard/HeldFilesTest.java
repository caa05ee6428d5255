package io.cleave.tests.reshard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.model.topology.RateLimit;
import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.OnLocalCluster;
import io.cleave.tests.traffic.Traffic;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class HeldFilesTest extends OnLocalCluster {
    private static final int DOCUMENTS = 6000;

    @Test
    void aScrollAndASlowCopyKeepTheirFilesAcrossMergesAndAReshard() {
        Api node = cluster.node(1);
        node.create(NAME, 1, 0, Map.of());
        node.addNoise(NAME, DOCUMENTS / 2);
        node.addNoise(NAME, DOCUMENTS / 2);
        JsonNode page =
                node.get("/books/_search?scroll=10m&size=2500&_source=false").ok();
        String source = primary();
        node.limitRate(RateLimit.COPYING, "64kb");
        Layouts.submitReshard(cluster, NAME, 3, "held");
        await().atMost(Layouts.PATIENCE).until(() -> isFetchingFrom(source));

        node.addNoise(NAME, 10);
        node.post("/books/_forcemerge?max_num_segments=1", null).ok();
        assertThat(Layouts.state(cluster, "held")).isEqualTo("running");
        node.limitRate(RateLimit.COPYING, null);
        Layouts.awaitCompleted(cluster, "held");
        Layouts.assertWhole(cluster, NAME, 3, 0);

        Set<String> scrolled = new HashSet<>();
        while (scrolled.addAll(Traffic.keys(page))) {
            page = node.post(
                            "/_search/scroll",
                            Map.of(
                                    "scroll",
                                    "1m",
                                    "scroll_id",
                                    page.required("_scroll_id").asString()))
                    .ok();
        }
        assertThat(scrolled).hasSize(DOCUMENTS);
        assertThat(node.count(NAME)).isEqualTo(DOCUMENTS + 10);
    }

    /** A target makes a folder for its source's files once it has pinned them. */
    private static boolean isFetchingFrom(String source) {
        return Layouts.coreFolders(cluster, NAME).stream()
                .filter(core -> !core.startsWith(cluster.dir().resolve(source)))
                .anyMatch(core -> core.toFile().list((_, name) -> name.startsWith("part-")).length > 0);
    }
}
