package io.cleave.tests.failover;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.tests.harness.Answer;
import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.OnLocalCluster;
import io.cleave.tests.traffic.Traffic;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Copies are lost or damaged, and the shard is made whole from what is left. */
class RepairTest extends OnLocalCluster {
    @Test
    void aLostCopyIsRebuiltElsewhereAfterTheDelay() {
        cluster.node(1).create(NAME, 1, 1, Map.of());
        cluster.node(1).addNoise(NAME, 100);
        String lost = replica();
        Api node = cluster.nodeOtherThan(lost);
        cluster.kill(lost);

        assertThat(node.awaitHealth(NAME, "yellow")).contains("has 1 of its 2 copies: %s is not live".formatted(lost));
        assertThat(node.put("/books/_doc/1?wait_for_active_shards=2&timeout=100ms", Map.of())
                        .refused(503, "unavailable_shards_exception"))
                .contains("wait_for_active_shards");
        CompletableFuture<Answer> waiting = node.sendAsync("PUT", "/books/_doc/2?wait_for_active_shards=all", Map.of());
        node.put("/books/_settings", Map.of("index.unassigned.node_left.delayed_timeout", "1s"))
                .ok();

        assertThat(waiting.join().ok().at("/_shards/successful").asInt()).isEqualTo(2);
        assertThat(replica()).isNotEqualTo(lost);
        cluster.up();
        Layouts.assertWhole(cluster, NAME, 1, 1);
        assertThat(node.count(NAME)).isEqualTo(101);
    }

    @Test
    @Tag("long")
    void aNodeThatReturnsGetsOnlyWhatItLacks() {
        cluster.node(1).create(NAME, 1, 1, Map.of());
        cluster.node(1).addNoise(NAME, 5000);
        String away = replica();
        // A replica commits by itself, and keeps only committed files through a restart.
        await().atMost(Layouts.PATIENCE)
                .until(
                        () -> Layouts.coreOf(Layouts.shards(cluster, NAME).getFirst(), false)
                                .required("size"),
                        size -> size.required("documents").asInt() == 5000
                                && size.required("log_bytes").asInt() == 0);
        cluster.kill(away);
        cluster.nodeOtherThan(away).addNoise(NAME, 100);

        cluster.up();
        Layouts.assertWhole(cluster, NAME, 1, 1);

        assertThat(cluster.api(away).meter("cleave_segments_fetched_bytes_total{by=\"copy\"}"))
                .isBetween(50e3, 500e3);
    }

    @Test
    @Tag("long")
    void aShardWithoutAnInSyncCopyStaysRedUntilItsLossIsAccepted() {
        cluster.node(1).create(NAME, 1, 1, Map.of());
        String primary = primary();
        String stale = replica();
        Api node = cluster.nodeOtherThan(primary, stale);
        String accept = "action=ACCEPTLOSS&collection=books&shard=0";
        node.put("/books/_doc/both", Map.of()).ok();
        assertThat(cluster.rebalance(accept + "&empty=true").text()).contains("is not lost");
        cluster.freeze(stale);
        node.put("/books/_doc/primary-only", Map.of()).ok();
        cluster.kill(primary);
        cluster.thaw(stale);

        assertThat(node.awaitHealth(NAME, "red")).contains("the primary's node %s is not live".formatted(primary));
        await().atMost(Layouts.PATIENCE)
                .until(() -> cluster.rebalance(accept).text().contains("stale copies [%s]".formatted(stale)));
        node.put("/books/_doc/refused?timeout=100ms", Map.of()).refused(503, "node_not_connected_exception");
        cluster.rebalance(accept + "&node=" + stale).ok();

        node.get("/books/_doc/both").ok();
        node.put("/books/_doc/after", Map.of()).ok();
        cluster.up();
        Layouts.assertWhole(cluster, NAME, 1, 1);
        node.post("/books/_refresh", null).ok();
        List<String> kept = Traffic.keys(node.get("/books/_search").ok());
        assertThat(kept).contains("both", "after");
        assertThat(Traffic.keys(cluster.api(primary).get("/books/_search").ok()))
                .containsExactlyInAnyOrderElementsOf(kept);
    }

    @Test
    @Tag("long")
    void aShardWithNoCopyAtAllStartsEmptyAndTheOthersKeepTheirDocuments() {
        cluster.node(1).create(NAME, 3, 0, Map.of());
        cluster.node(1).addNoise(NAME, 300);
        long others = 300
                - cluster.node(1)
                        .get("/_cat/shards/books?format=json&s=shard")
                        .ok()
                        .at("/0/docs")
                        .asLong();
        String lost = primary();
        Api node = cluster.nodeOtherThan(lost);
        cluster.kill(lost);
        node.awaitHealth(NAME, "red");

        cluster.rebalance("action=ACCEPTLOSS&collection=books&shard=0&empty=true")
                .ok();

        assertThat(node.count(NAME)).isEqualTo(others);
        cluster.up();
        Layouts.assertWhole(cluster, NAME, 3, 0);
    }

    /** Each of these reads the whole file, and so is the first to meet the damage. */
    @ParameterizedTest
    @ValueSource(strings = {"new replica", "merge", "backup"})
    @Tag("long")
    void aDamagedPrimaryFailsAndIsRebuiltFromAGoodCopy(String reader) throws IOException {
        Api node = cluster.node(1);
        node.create(NAME, 1, 1, Map.of());
        node.addNoise(NAME, 1000);
        node.addNoise(NAME, 10);
        String damaged = primary();
        Path file = largestFileOn(damaged);
        try (RandomAccessFile bytes = new RandomAccessFile(file.toFile(), "rw")) {
            bytes.seek(bytes.length() / 2);
            bytes.writeBytes("damage");
        }

        switch (reader) {
            case "new replica" ->
                node.put("/books/_settings", Map.of("number_of_replicas", 2)).ok();
            case "merge" ->
                node.post("/books/_forcemerge?max_num_segments=1", null).ok();
            default -> {
                node.put("/_snapshot/damaged", Map.of("type", "fs", "settings", Map.of("location", "damaged")))
                        .ok();
                node.put("/_snapshot/damaged/one?wait_for_completion=true", Map.of("indices", NAME))
                        .ok();
            }
        }

        await().atMost(Layouts.PATIENCE).until(() -> !primary().equals(damaged));
        Layouts.assertWhole(cluster, NAME, 1, reader.equals("new replica") ? 2 : 1);
        for (Path core : Layouts.coreFolders(cluster, NAME)) {
            assertThat(new String(Files.readAllBytes(largestFileIn(core)), StandardCharsets.ISO_8859_1)
                            .contains("damage"))
                    .as("%s", core)
                    .isFalse();
        }
        assertThat(node.count(NAME)).isEqualTo(1010);
    }

    private static Path largestFileOn(String node) throws IOException {
        return largestFileIn(Layouts.coreFolder(cluster, NAME, node));
    }

    private static Path largestFileIn(Path core) throws IOException {
        try (Stream<Path> files = Files.walk(core)) {
            return files.filter(file -> file.getFileName().toString().startsWith("_"))
                    .max(Comparator.comparingLong(file -> file.toFile().length()))
                    .orElseThrow();
        }
    }
}
