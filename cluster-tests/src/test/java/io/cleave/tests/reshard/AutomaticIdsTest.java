package io.cleave.tests.reshard;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.LocalCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Logs keep automatic ids in columns, without their routing hashes, and a primary does not remember them until it is asked for one. */
class AutomaticIdsTest {
    private static final String NAME = "automatic-ids";
    private final LocalCluster cluster = LocalCluster.shared();
    private final Api api = cluster.node(1);

    /** In the order of their numbers. */
    private final List<String> ids = new ArrayList<>();

    private void send(int node) {
        String lines = IntStream.range(ids.size(), ids.size() + 200)
                .mapToObj("{\"index\":{}}\n{\"n\":%1$d,\"message\":\"line %1$d\"}\n"::formatted)
                .collect(Collectors.joining());
        ids.addAll(cluster.node(node).post("/" + NAME + "/_bulk", lines).ok().findValuesAsString("_id"));
    }

    private void assertEachIsFoundOnce() {
        JsonNode found = api.post("/" + NAME + "/_mget", Map.of("ids", ids)).ok();
        assertThat(found.findValuesAsString("message"))
                .isEqualTo(IntStream.range(0, ids.size())
                        .mapToObj(n -> "line " + n)
                        .toList());
        assertThat(api.count(NAME)).isEqualTo(ids.size());
        assertThat(api.get("/" + NAME + "/_search?size=1000&sort=n").ok().findValuesAsString("_id"))
                .isEqualTo(ids);
    }

    @Test
    void theyAreFoundBeforeARefreshAndThroughReshardsAndARemap() {
        api.put(
                        "/" + NAME,
                        Map.of("settings", Map.of("mode", "logsdb", "refresh_interval", "-1", "number_of_shards", 2)))
                .ok();
        IntStream.rangeClosed(1, 3).forEach(this::send);
        JsonNode update = api.post("/%s/_update/%s".formatted(NAME, ids.getLast()), Map.of("doc", Map.of("seen", true)))
                .ok();
        assertThat(update.required("_version").asInt()).isEqualTo(2);
        assertEachIsFoundOnce();

        for (int shards : List.of(5, 3)) {
            Layouts.submitReshard(cluster, NAME, shards, NAME + shards);
            Layouts.awaitCompleted(cluster, NAME + shards);
            send(2);
            assertEachIsFoundOnce();
        }

        api.post("/" + NAME + "/_remap", Map.of("settings", Map.of("mode", "standard", "number_of_shards", 2)))
                .ok();
        assertEachIsFoundOnce();
        api.delete("/" + NAME).ok();
    }
}
