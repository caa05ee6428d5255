package io.cleave.tests.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** What tests ask of a cluster's layout. */
public final class Layouts {
    public static final Duration PATIENCE = Duration.ofMinutes(3);
    public static final Duration POLL = Duration.ofMillis(10);

    private Layouts() {}

    public static void submitReshard(Cluster cluster, String collection, int shards, String id) {
        cluster.rebalance("action=REBALANCE&scaling_strategy=AUTO_SHARD&collection=%s&num_shards=%d&async=%s"
                        .formatted(collection, shards, id))
                .ok();
    }

    public static JsonNode status(Cluster cluster, String id) {
        return cluster.rebalance("action=REQUESTSTATUS&requestid=" + id).ok();
    }

    public static String state(Cluster cluster, String id) {
        return status(cluster, id).at("/status/state").asString();
    }

    public static void awaitCompleted(Cluster cluster, String id) {
        awaitEnd(cluster, id, "completed");
    }

    /** A control plane that is taking over answers 503 meanwhile. */
    public static void awaitEnd(Cluster cluster, String id, String expected) {
        await().atMost(PATIENCE)
                .until(
                        () -> cluster.rebalance("action=REQUESTSTATUS&requestid=" + id),
                        answer -> answer.status() != 503
                                && !List.of("submitted", "running")
                                        .contains(
                                                answer.ok().at("/status/state").asString()));
        assertThat(state(cluster, id)).as("%s", status(cluster, id)).isEqualTo(expected);
    }

    /** The collection has this many shards, each with every copy in sync, and no node keeps any other core of it. */
    public static void assertWhole(Cluster cluster, String collection, int shards, int replicas) {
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

    private static JsonNode described(Cluster cluster, String collection) {
        return cluster.rebalance("action=CLUSTERSTATUS&collection=" + collection)
                .ok()
                .at("/cluster/collections/" + collection);
    }

    /** The shards as the control plane shows them, oldest first. */
    public static List<JsonNode> shards(Cluster cluster, String collection) {
        return described(cluster, collection)
                .required("shards")
                .valueStream()
                .sorted(Comparator.comparingInt(shard -> shard.required("id").asInt()))
                .toList();
    }

    public static String primaryOf(JsonNode shard) {
        return coreOf(shard, true).required("node").asString();
    }

    public static JsonNode coreOf(JsonNode shard, boolean primary) {
        return shard.required("cores")
                .valueStream()
                .filter(core -> core.required("primary").asBoolean() == primary)
                .findFirst()
                .orElseThrow();
    }

    public static List<Path> coreFolders(Cluster cluster, String collection) {
        String collectionId = described(cluster, collection).required("id").asString();
        return cluster.processes().stream()
                .map(process -> cluster.dir().resolve(process).resolve("cores"))
                .filter(Files::isDirectory)
                .flatMap(cores -> children(cores).stream())
                .filter(core -> core.getFileName().toString().startsWith(collectionId + "."))
                .toList();
    }

    public static Path coreFolder(Cluster cluster, String collection, String node) {
        return coreFolders(cluster, collection).stream()
                .filter(folder -> folder.startsWith(cluster.dir().resolve(node)))
                .findFirst()
                .orElseThrow();
    }

    /** The node of the first shard's primary, or of one of its replicas. */
    public static String holder(Cluster cluster, String collection, boolean primary) {
        return coreOf(shards(cluster, collection).getFirst(), primary)
                .required("node")
                .asString();
    }

    private static List<Path> children(Path folder) {
        try (Stream<Path> children = Files.list(folder)) {
            return children.sorted().toList();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
