package io.cleave.tests.reshard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.tests.harness.LocalCluster;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** What the tests of this package ask of a cluster's layout. */
final class Layouts {
    static final Duration PATIENCE = Duration.ofMinutes(3);
    static final Duration POLL = Duration.ofMillis(10);

    private Layouts() {}

    static void submitReshard(LocalCluster cluster, String collection, int shards, String id) {
        cluster.rebalance("action=REBALANCE&scaling_strategy=AUTO_SHARD&collection=%s&num_shards=%d&async=%s"
                        .formatted(collection, shards, id))
                .ok();
    }

    static JsonNode status(LocalCluster cluster, String id) {
        return cluster.rebalance("action=REQUESTSTATUS&requestid=" + id).ok();
    }

    static String state(LocalCluster cluster, String id) {
        return status(cluster, id).at("/status/state").asString();
    }

    static void awaitCompleted(LocalCluster cluster, String id) {
        await().atMost(PATIENCE).until(() -> !List.of("submitted", "running").contains(state(cluster, id)));
        assertThat(state(cluster, id)).as("%s", status(cluster, id)).isEqualTo("completed");
    }

    /** The collection has this many shards, each with every copy in sync, and no node keeps any other core of it. */
    static void assertWhole(LocalCluster cluster, String collection, int shards, int replicas) {
        cluster.node(1).awaitGreen(collection);

        await().atMost(PATIENCE).untilAsserted(() -> {
            JsonNode rows = cluster.node(1)
                    .get("/_cat/shards/" + collection + "?format=json")
                    .ok();
            assertThat(rows.valueStream()
                            .filter(row -> row.required("prirep").asString().equals("p")))
                    .hasSize(shards);
            assertThat(coreFolders(cluster, collection)).hasSize(shards * (replicas + 1));
        });
    }

    private static JsonNode described(LocalCluster cluster, String collection) {
        return cluster.rebalance("action=CLUSTERSTATUS&collection=" + collection)
                .ok()
                .at("/cluster/collections/" + collection);
    }

    /** The shards as the control plane shows them, oldest first. */
    static List<JsonNode> shards(LocalCluster cluster, String collection) {
        return described(cluster, collection)
                .required("shards")
                .valueStream()
                .sorted(Comparator.comparingInt(shard -> shard.required("id").asInt()))
                .toList();
    }

    static String primaryOf(JsonNode shard) {
        return coreOf(shard, true).required("node").asString();
    }

    static JsonNode coreOf(JsonNode shard, boolean primary) {
        return shard.required("cores")
                .valueStream()
                .filter(core -> core.required("primary").asBoolean() == primary)
                .findFirst()
                .orElseThrow();
    }

    static List<Path> coreFolders(LocalCluster cluster, String collection) {
        String collectionId = described(cluster, collection).required("id").asString();
        return cluster.processes().stream()
                .map(process -> cluster.dir().resolve(process).resolve("cores"))
                .filter(Files::isDirectory)
                .flatMap(cores -> children(cores).stream())
                .filter(core -> core.getFileName().toString().startsWith(collectionId + "."))
                .toList();
    }

    private static List<Path> children(Path folder) {
        try (Stream<Path> children = Files.list(folder)) {
            return children.sorted().toList();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
