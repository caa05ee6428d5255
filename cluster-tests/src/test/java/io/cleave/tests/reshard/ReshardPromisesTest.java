package io.cleave.tests.reshard;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.LocalCluster;
import io.cleave.tests.traffic.BulkLoad;
import io.cleave.tests.traffic.Clients;
import io.cleave.tests.traffic.Traffic;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Reshards of a healthy cluster, against clients that know what each answer must be. */
class ReshardPromisesTest {
    private final LocalCluster cluster = LocalCluster.shared();

    @ParameterizedTest
    @ValueSource(longs = 1)
    void aRandomChainOfShardCountsKeepsThePromises(long seed) {
        Random random = new Random(seed);
        runChain(seed, (int) (seed % 3), random.ints(6, 1, 10).toArray());
    }

    @Tag("long")
    @ParameterizedTest
    @ValueSource(longs = {11, 12, 13, 14, 15, 16, 17, 18, 19})
    void aLongRandomChainOfShardCountsKeepsThePromises(long seed) {
        runChain(seed, (int) (seed % 3), new Random(seed).ints(15, 1, 40).toArray());
    }

    @Tag("long")
    @Test
    void goesToTheMostShardsAndBackToOne() {
        runChain(20, 1, 1, 1024, 1);
    }

    private void runChain(long seed, int replicas, int... counts) {
        String collection = "chain-" + seed;
        try (Traffic traffic = new Traffic(cluster, collection, counts[0], replicas, seed)) {
            Clients clients = traffic.clients();
            for (int step = 1; step < counts.length; step++) {
                traffic.awaitProgress(10);
                JsonNode scroll = clients.send(
                                "POST", "/" + collection + "/_search?scroll=10m", Traffic.fixedSearch(120))
                        .ok();
                String pointInTime = clients.send("POST", "/" + collection + "/_pit?keep_alive=10m", null)
                        .ok()
                        .required("id")
                        .asString();
                JsonNode before = searchAll(clients, pointInTime);

                cluster.reshard(collection, counts[step]);

                Layouts.assertWhole(cluster, collection, counts[step], replicas);
                Traffic.assertEachFixedOnce(drain(clients, scroll));
                assertThat(searchAll(clients, pointInTime)).isEqualTo(before);
                clients.send("DELETE", "/_pit", Map.of("id", pointInTime)).ok();
            }
            traffic.awaitProgress(20);
        }
        cluster.node(1).delete("/" + collection).ok();
    }

    private static JsonNode searchAll(Clients clients, String pointInTime) {
        Map<String, Object> search = new HashMap<>(Map.of("size", 1000, "seq_no_primary_term", true));
        search.put("pit", Map.of("id", pointInTime));
        return clients.send("POST", "/_search", search).ok().required("hits");
    }

    private static List<String> drain(Clients clients, JsonNode page) {
        List<String> ids = new ArrayList<>();
        while (ids.addAll(Traffic.keys(page))) {
            page = clients.send(
                            "POST",
                            "/_search/scroll",
                            Map.of(
                                    "scroll",
                                    "10m",
                                    "scroll_id",
                                    page.required("_scroll_id").asString()))
                    .ok();
        }
        clients.send(
                        "DELETE",
                        "/_search/scroll",
                        Map.of("scroll_id", page.required("_scroll_id").asString()))
                .ok();
        return ids;
    }

    @Test
    void aTokenMeansTheSameAfterAMerge() {
        Api node = cluster.node(1);
        node.create("tokens", 4, 1, Map.of());
        // Each shard numbers its writes from 0, so the merged one inherits every number several times.
        Map<String, List<String>> tokens = new TreeMap<>();
        for (int write = 0; write < 24; write++) {
            String path = "/tokens/_doc/" + write % 12;
            JsonNode written = node.put(path, Map.of()).ok();
            tokens.computeIfAbsent(path, _ -> new ArrayList<>())
                    .add("?if_seq_no=%s&if_primary_term=%s"
                            .formatted(written.required("_seq_no"), written.required("_primary_term")));
        }

        cluster.reshard("tokens", 1);

        tokens.forEach((path, olderAndCurrent) -> {
            node.put(path + olderAndCurrent.getFirst(), Map.of()).refused(409, "version_conflict_engine_exception");
            node.put(path + olderAndCurrent.getLast(), Map.of()).ok();
            node.put(path + olderAndCurrent.getLast(), Map.of()).refused(409, "version_conflict_engine_exception");
        });
        node.delete("/tokens").ok();
    }

    @Test
    @Tag("long")
    void completesUnderABulkLoadAtFullSpeed() {
        BulkLoad load = new BulkLoad(cluster, "flooded", 2);
        load.start();
        for (int shards : new int[] {5, 3}) {
            load.awaitBulks(40);
            cluster.reshard("flooded", shards);
        }
        load.awaitBulks(10);
        load.stop();

        load.assertEachAcknowledgedOnce();
        Layouts.assertWhole(cluster, "flooded", 3, 1);
        cluster.node(1).delete("/flooded").ok();
    }
}
