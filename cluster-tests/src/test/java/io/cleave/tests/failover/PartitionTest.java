package io.cleave.tests.failover;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.OnIsolatedCluster;
import io.cleave.tests.harness.StepGate;
import io.cleave.tests.traffic.Traffic;
import java.io.File;
import java.sql.SQLException;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Packets are lost between processes that all keep running. */
class PartitionTest extends OnIsolatedCluster {
    @Test
    @Tag("long")
    void theClusterSurvivesTheIsolationOfEachProcessInTurn() {
        try (Traffic traffic = new Traffic(cluster, NAME, 3, 1, 1)) {
            for (String process : cluster.processes()) {
                traffic.clients().avoiding(process, () -> {
                    cluster.network().isolate(process);
                    traffic.awaitProgress(10);
                    // This needs a control plane, and a node that it counts as live.
                    Api node = cluster.nodeOtherThan(process);
                    await().atMost(Layouts.PATIENCE)
                            .until(() -> node.put(
                                                    "/books/_mapping",
                                                    Map.of("properties", Map.of(process, Map.of("type", "long"))))
                                            .status()
                                    == 200);
                    cluster.network().heal();
                    cluster.up();
                    node.awaitGreen(NAME);
                });
            }
        }
        Layouts.assertWhole(cluster, NAME, 3, 1);
    }

    @Test
    void aPrimaryThatReachesOnlyTheControlPlanesIsFailedOver() {
        cluster.node(1).create(NAME, 1, 1, Map.of());
        String old = primary();
        Api other = cluster.nodeOtherThan(old);
        other.put("/books/_doc/before", Map.of()).ok();

        cluster.nodeNames().stream()
                .filter(node -> !node.equals(old))
                .forEach(node -> cluster.network().cut(old, node));
        other.put("/books/_doc/during", Map.of()).ok();
        assertThat(primary()).isNotEqualTo(old);

        cluster.network().heal();
        Layouts.assertWhole(cluster, NAME, 1, 1);
        assertThat(cluster.api(old).count(NAME)).isEqualTo(2);
    }

    @Test
    void aGetThroughANodeThatHasNotHeardOfTheCutOverFindsTheLatestVersion() throws SQLException {
        Api node = cluster.node(1);
        node.put("/books", Map.of("settings", Map.of("index.routing.allocation.exclude._name", "node-3")))
                .ok();
        node.put("/books/_doc/1", Map.of("edition", 1)).ok();
        node.awaitGreen(NAME);
        try (StepGate gate = new StepGate(cluster.database(), StepGate.Before.CUT_OVER)) {
            Layouts.submitReshard(cluster, NAME, 3, "unheard");
            gate.awaitHeld();
            cluster.network().isolate("node-3");
        }
        Layouts.awaitCompleted(cluster, "unheard");
        node.put("/books/_doc/1", Map.of("edition", 2)).ok();

        assertThat(cluster.node(3).get("/_cat/indices/books?h=pri").text().strip())
                .isEqualTo("1");
        cluster.network().heal();
        assertThat(cluster.node(3)
                        .get("/books/_doc/1")
                        .ok()
                        .at("/_source/edition")
                        .asInt())
                .isEqualTo(2);
    }

    @Test
    @Tag("long")
    void aRefreshThatRacesAWriteNeverShowsWhatAPromotionThenDrops() {
        cluster.node(1).create(NAME, 1, 1, Map.of());
        String primary = primary();
        Api old = cluster.api(primary);
        Api other = cluster.nodeOtherThan(primary);
        old.put("/books/_doc/acknowledged?refresh=true", Map.of()).ok();
        long logged = logBytes(primary);
        cluster.network().isolate(primary);

        var write = old.sendAsync("PUT", "/books/_doc/racing?timeout=1s", Map.of());
        await().atMost(Layouts.PATIENCE).pollInterval(Layouts.POLL).until(() -> logBytes(primary) > logged);
        var refresh = old.sendAsync("POST", "/books/_refresh", null);
        var search = old.sendAsync("GET", "/books/_search", null);
        other.put("/books/_doc/promoted?refresh=true", Map.of()).ok();
        assertThat(write.join().status()).isEqualTo(503);
        cluster.network().heal();

        refresh.join().ok();
        assertThat(Traffic.keys(search.join().ok())).contains("acknowledged").doesNotContain("racing");
        Layouts.assertWhole(cluster, NAME, 1, 1);
        cluster.stop(primary());
        assertThat(Traffic.keys(old.get("/books/_search").ok())).containsExactlyInAnyOrder("acknowledged", "promoted");
    }

    private static long logBytes(String node) {
        File[] logs = Layouts.coreFolder(cluster, NAME, node).toFile().listFiles((_, name) -> name.startsWith("log-"));
        return Stream.of(logs)
                .flatMap(log -> Stream.of(log.listFiles()))
                .mapToLong(File::length)
                .sum();
    }

    /** The old primary hears of the hand-over only from its peers, and its own clients go on writing to it. */
    @Test
    void inASlowHandOverOnlyOneCoreAcknowledges() throws SQLException {
        try (Traffic traffic = new Traffic(cluster, NAME, 1, 1, 2)) {
            String old = primary();
            try (StepGate gate = new StepGate(cluster.database(), StepGate.Before.PROMOTION)) {
                cluster.rebalance("action=MOVEREPLICA&collection=books&shard=0&async=slow&source_node=" + old)
                        .ok();
                gate.awaitHeld();
                cutFromControlPlanes(old);
                traffic.awaitProgress(5);
            }
            Layouts.awaitCompleted(cluster, "slow");
            traffic.awaitProgress(10);
            assertThat(primary()).isNotEqualTo(old);
        }
    }

    @Test
    @Tag("long")
    void aSilentReplicaHoldsUpOnlyItsOwnShardAndOnlyUntilItIsGivenUp() {
        cluster.node(1).create(NAME, 1, 1, Map.of());
        String primary = primary();
        Api node = cluster.api(primary);
        node.put(
                        "/unharmed",
                        Map.of(
                                "settings",
                                Map.of("number_of_replicas", 0, "index.routing.allocation.include._name", primary)))
                .ok();
        cluster.network().cut(primary, replica());

        var held = node.sendAsync("PUT", "/books/_doc/1", Map.of());
        node.put("/unharmed/_doc/1", Map.of()).ok();

        held.join().ok();
        assertThat(node.awaitHealth(NAME, "yellow")).contains("has 1 of its 2 copies");
        node.delete("/unharmed").ok();
    }
}
