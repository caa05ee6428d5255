package io.cleave.tests.traffic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Cluster;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** Four clients that send numbered bulks as fast as they are answered, half with ids and half without. */
public final class BulkLoad {
    public static final int BULK_DOCUMENTS = 500;

    private final Cluster cluster;
    private final String collection;
    private final AtomicInteger sent = new AtomicInteger();
    private final Set<Integer> acknowledged = ConcurrentHashMap.newKeySet();
    private List<CompletableFuture<Void>> clients = List.of();
    private volatile boolean stopped;
    private volatile boolean mayFail;

    public BulkLoad(Cluster cluster, String collection, int shards) {
        this.cluster = cluster;
        this.collection = collection;
        cluster.node(1).create(collection, shards, 1, Map.of("bulk", "integer", "line", "integer", "body", "text"));
    }

    public void start() {
        stopped = false;
        mayFail = false;
        clients = IntStream.range(0, 4)
                .mapToObj(_ -> CompletableFuture.runAsync(this::sendUntilStopped, Thread::startVirtualThread))
                .toList();
    }

    /** Returns once this many more bulks are acknowledged. */
    public void awaitBulks(int count) {
        int goal = acknowledged.size() + count;
        await().atMost(Duration.ofMinutes(3))
                .pollInterval(Duration.ofMillis(10))
                .until(() -> acknowledged.size() >= goal || clients.stream().anyMatch(CompletableFuture::isDone));
        clients.stream().filter(CompletableFuture::isDone).forEach(CompletableFuture::join);
    }

    /** Throws if any request has failed. */
    public void stop() {
        stopped = true;
        clients.forEach(CompletableFuture::join);
    }

    /** Kills every process in the middle of the clients' requests. */
    public void crash() {
        mayFail = true;
        cluster.killAll();
        stop();
    }

    private void sendUntilStopped() {
        while (!stopped) {
            int bulk = sent.getAndIncrement();
            try {
                JsonNode answer = cluster.node(1 + bulk % cluster.nodeCount())
                        .post("/" + collection + "/_bulk", body(bulk))
                        .ok();
                assertThat(answer.findValues("error")).isEmpty();
                acknowledged.add(bulk);
            } catch (UncheckedIOException | AssertionError failure) {
                if (!mayFail) {
                    throw failure;
                }
                return;
            }
        }
    }

    private static String body(int bulk) {
        Random random = new Random(bulk);
        StringBuilder body = new StringBuilder();
        for (int line = 0; line < BULK_DOCUMENTS; line++) {
            body.append(bulk % 2 == 0 ? "{\"index\":{}}\n" : "{\"index\":{\"_id\":\"" + bulk + "-" + line + "\"}}\n");
            body.append("{\"bulk\":")
                    .append(bulk)
                    .append(",\"line\":")
                    .append(line)
                    .append(",\"body\":\"");
            for (int word = 0; word < 60; word++) {
                body.append(Integer.toString(random.nextInt(1 << random.nextInt(4, 18)) * 7919, 36))
                        .append(' ');
            }
            body.append("\"}\n");
        }
        return body.toString();
    }

    public Set<Integer> acknowledged() {
        return Set.copyOf(acknowledged);
    }

    /** Through every node: each acknowledged bulk is there whole and once, and no other more than once. */
    public void assertEachAcknowledgedOnce() {
        cluster.nodeNames().forEach(node -> assertEachOnce(cluster.api(node), collection, acknowledged));
    }

    public static void assertEachOnce(Api node, String collection, Set<Integer> bulks) {
        node.post("/" + collection + "/_refresh", null).ok();
        var lines = Map.of("lines", Map.of("avg", Map.of("field", "line")));
        var search = Map.of(
                "size",
                0,
                "aggs",
                Map.of("bulks", Map.of("terms", Map.of("field", "bulk", "size", 10_000), "aggs", lines)));
        Map<Integer, JsonNode> found = new HashMap<>();
        node.post("/" + collection + "/_search", search)
                .ok()
                .at("/aggregations/bulks/buckets")
                .forEach(bucket -> found.put(bucket.required("key").asInt(), bucket));
        assertThat(found.keySet()).containsAll(bulks);
        found.forEach((bulk, bucket) -> {
            int documents = bucket.required("doc_count").asInt();
            assertThat(documents).as("bulk %d", bulk).isLessThanOrEqualTo(BULK_DOCUMENTS);
            if (bulks.contains(bulk)) {
                assertThat(documents).as("bulk %d", bulk).isEqualTo(BULK_DOCUMENTS);
                assertThat(bucket.at("/lines/value").asDouble())
                        .as("bulk %d", bulk)
                        .isEqualTo((BULK_DOCUMENTS - 1) / 2.0);
            }
        });
    }
}
