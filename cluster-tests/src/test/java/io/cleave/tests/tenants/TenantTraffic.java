package io.cleave.tests.tenants;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Cluster;
import io.cleave.tests.harness.Layouts;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** A collection in which one tenant has 70% of the documents, and clients that check their own writes to it until it is closed. */
final class TenantTraffic implements AutoCloseable {
    static final String LARGE = "acme";

    private static final int BULK = 5000;
    private static final int SMALL_TENANTS = 30;

    private final Cluster cluster;
    private final String collection;
    private final int documents;
    private final List<CompletableFuture<Integer>> clients;
    private volatile boolean stopped;

    TenantTraffic(Cluster cluster, String collection, int documents) {
        this.cluster = cluster;
        this.collection = collection;
        this.documents = documents;
        Api api = cluster.node(1);
        api.create(collection, 2, 1, Map.of("owner", "keyword", "step", "long", "text", "text"));
        for (int first = 0; first < documents; first += BULK) {
            api.post(
                            "/%s/_bulk?filter_path=errors".formatted(collection),
                            IntStream.range(first, Math.min(documents, first + BULK))
                                    .mapToObj(n ->
                                            "{\"index\":{\"_id\":\"%d\",\"routing\":\"%s\"}}\n{\"owner\":\"%<s\",\"text\":\"order %08d\"}\n"
                                                    .formatted(n, ownerOf(n), n))
                                    .collect(Collectors.joining()))
                    .ok();
        }
        api.post("/%s/_refresh".formatted(collection), null).ok();
        clients = IntStream.rangeClosed(1, cluster.nodeCount())
                .mapToObj(node -> CompletableFuture.supplyAsync(() -> run(node), Thread::startVirtualThread))
                .toList();
    }

    private static String ownerOf(int number) {
        return number % 10 < 7 ? LARGE : "tenant-" + number / 10 % SMALL_TENANTS;
    }

    /** Returns its steps. */
    private int run(int node) {
        Api api = cluster.node(node);
        Random random = new Random(node);
        int steps = 0;
        for (; !stopped || steps < 3; steps++) {
            String own = "/%s/_doc/probe-%d-%d?routing=%s".formatted(collection, node, steps, LARGE);
            api.put(own, Map.of("step", steps)).ok();
            assertThat(api.get(own).ok().at("/_source/step").asInt()).isEqualTo(steps);
            assertThat(api.delete(own).ok().required("result").asString()).isEqualTo("deleted");
            assertThat(api.get(own).status()).isEqualTo(404);

            int loaded = random.nextInt(documents);
            api.get("/%s/_doc/%d?routing=%s".formatted(collection, loaded, ownerOf(loaded)))
                    .ok();
            assertThat(search(api, LARGE).at("/hits/total/value").asInt()).isEqualTo(documents / 10 * 7);
        }
        return steps;
    }

    JsonNode search(Api api, String tenant) {
        return api.get("/%s/_search?size=0&track_total_hits=true&routing=%s&q=owner:%<s".formatted(collection, tenant))
                .ok();
    }

    /** The documents of each shard, once each shows what it has. */
    List<Long> sizes() {
        return await().atMost(Layouts.PATIENCE)
                .until(
                        () -> Layouts.shards(cluster, collection).stream()
                                .map(shard -> Layouts.coreOf(shard, true)
                                        .at("/size/documents")
                                        .asLong())
                                .toList(),
                        sizes -> Math.abs(sizes.stream()
                                                .mapToLong(Long::longValue)
                                                .sum()
                                        - documents)
                                < 10);
    }

    /** Waits until the primaries have reported where their documents lie, without which a plan has even ranges. */
    void awaitSamples(int shards) {
        String plan = "action=REBALANCE&scaling_strategy=AUTO_SHARD&dry_run=true&num_shards=%d&collection=%s"
                .formatted(shards, collection);
        sizes();
        await().atMost(Layouts.PATIENCE)
                .until(() -> cluster.rebalance(plan).ok().findValuesAsString("range").stream()
                        .anyMatch(range -> range.contains(".")));
    }

    /** Throws what any client has seen. */
    @Override
    public void close() {
        stopped = true;
        clients.forEach(CompletableFuture::join);
        assertThat(cluster.node(1).count(collection)).isEqualTo(documents);
        cluster.node(1).delete("/" + collection).ok();
    }
}
