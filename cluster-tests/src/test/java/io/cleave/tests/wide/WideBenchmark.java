package io.cleave.tests.wide;

import static io.cleave.tests.wide.Requests.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.LocalCluster;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Searches of very many shards. {@code ./cleave bench wide} runs it; the test suite does not. */
class WideBenchmark {
    private static final String TEMPLATE = """
            {index_patterns: '%s-*', template: {settings: {number_of_shards: %d, number_of_replicas: %d}, mappings: {properties:
              {at: {type: 'date'}, host: {type: 'keyword'}, user: {type: 'keyword'}, bytes: {type: 'long'}}}}}""";
    private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");
    private static final int DAYS = 365;
    private static final int BULK = 5000;

    private static LocalCluster start() {
        LocalCluster cluster = LocalCluster.start(3, "--heap", "2g", "--roles", "node-3=");
        // A process takes its heap from the run of the launcher that starts it.
        cluster.stop("node-3");
        cluster.upWith("--heap", "256m");
        long heap = cluster.node(3)
                .get("/_cat/nodes?format=json&bytes=b&h=name,heap.max&s=name")
                .ok()
                .at("/2/heap.max")
                .asLong();
        assertThat(heap).isLessThanOrEqualTo(256 << 20);
        return cluster;
    }

    @Test
    void threeThousandShardsThroughASmallCoordinator() {
        try (LocalCluster cluster = start()) {
            cluster.node(1)
                    .put("/_index_template/many", json(TEMPLATE.formatted("many", 10, 0)))
                    .ok();
            inParallel(300, day -> fill(cluster.node(1 + day % 2), "many-" + day, day, 1000));
            assertThat(cluster.node(1).count("many-*")).isEqualTo(300_000);
            String body = json("""
                    {size: 10, sort: {at: 'desc'}, track_total_hits: true, aggs: {
                      users: {terms: {field: 'user', size: 100}, aggs: {bytes: {stats: {field: 'bytes'}}}},
                      hosts: {terms: {field: 'host', size: 50}},
                      days: {date_histogram: {field: 'at', calendar_interval: 'day'}, aggs: {users: {cardinality: {field: 'user'}}}}}}""").toString();
            Runnable search = () -> {
                JsonNode answer = cluster.node(3).post("/many-*/_search", body).ok();
                assertThat(answer.at("/_shards/successful").asInt()).isEqualTo(3000);
                assertThat(answer.at("/aggregations/hosts/buckets")
                                .valueStream()
                                .mapToLong(bucket -> bucket.get("doc_count").asLong())
                                .sum())
                        .isEqualTo(300_000);
            };
            double[] millis = medianMillis(10, 20, search);
            inParallel(32, _ -> search.run());
            System.out.printf(
                    "3,000 shards of 100 documents through a 256 MB coordinator: median %.0f ms, %s reduce phases; 32 more, 8 at a time, were answered%n",
                    millis[0],
                    cluster.node(3).post("/many-*/_search", body).ok().get("num_reduce_phases"));
        }
    }

    @Test
    void theLastDayOfAYear() {
        try (LocalCluster cluster = start()) {
            cluster.node(1)
                    .put("/_index_template/logs", json(TEMPLATE.formatted("logs", 1, 1)))
                    .ok();
            inParallel(DAYS, day -> fill(cluster.node(1 + day % 2), "logs-" + day, day, 1000));
            cluster.node(1).awaitGreen("logs-*");
            int last = DAYS - 1;
            String body = json("""
                    {query: {bool: {filter: {range: {at: {gte: '%s'}}}}}, size: 10, sort: {at: 'desc'}, aggs: {
                      hours: {date_histogram: {field: 'at', fixed_interval: '1h'}}, hosts: {terms: {field: 'host'}}}}""".formatted(START.plus(Duration.ofDays(last)))).toString();
            Api coordinator = cluster.node(3);
            int held = 1000;
            for (int documents : List.of(1000, 10_000, 100_000)) {
                fill(cluster.node(1), "logs-" + last, last, documents - held);
                held = documents;
                assertThat(coordinator.count("logs-*")).isEqualTo(1000L * last + documents);
                JsonNode year = coordinator.post("/logs-*/_search", body).ok();
                assertThat(year.at("/_shards/skipped").asInt()).isEqualTo(last);
                assertThat(year.get("aggregations"))
                        .isEqualTo(coordinator
                                .post("/logs-%d/_search".formatted(last), body)
                                .ok()
                                .get("aggregations"));
                double[] millis = medianMillis(
                        documents == 1000 ? 5000 : 1000,
                        1000,
                        () -> assertThat(coordinator
                                        .post("/logs-%d/_search".formatted(last), body)
                                        .status())
                                .isEqualTo(200),
                        () -> assertThat(coordinator
                                        .post("/logs-*/_search", body)
                                        .status())
                                .isEqualTo(200));
                System.out.printf(
                        "A last day of %,d documents: %.2f ms alone, %.2f ms among %d collections, %.2fx%n",
                        documents, millis[0], millis[1], DAYS, millis[1] / millis[0]);
            }
        }
    }

    /** The searches take turns, so that a busy moment falls on them alike. */
    private static double[] medianMillis(int warmUp, int rounds, Runnable... searches) {
        long[][] nanos = new long[searches.length][rounds];
        for (int round = -warmUp; round < rounds; round++) {
            for (int search = 0; search < searches.length; search++) {
                long start = System.nanoTime();
                searches[search].run();
                nanos[search][Math.max(0, round)] = System.nanoTime() - start;
            }
        }
        return Stream.of(nanos)
                .mapToDouble(times -> LongStream.of(times).sorted().toArray()[rounds / 2] / 1e6)
                .toArray();
    }

    private static void fill(Api node, String collection, int day, int documents) {
        Random random = new Random(31L * day + documents);
        for (int left = documents; left > 0; left -= BULK) {
            String lines = IntStream.range(0, Math.min(left, BULK))
                    .mapToObj(_ -> "{\"index\":{}}\n{\"at\":%d,\"host\":\"h%d\",\"user\":\"u%d\",\"bytes\":%d}\n"
                            .formatted(
                                    START.plus(Duration.ofDays(day)).toEpochMilli() + random.nextInt(86_400_000),
                                    random.nextInt(50),
                                    random.nextInt(100_000),
                                    random.nextInt(10_000)))
                    .collect(Collectors.joining());
            assertThat(node.post("/%s/_bulk".formatted(collection), lines)
                            .ok()
                            .get("errors")
                            .asBoolean())
                    .isFalse();
        }
    }

    private static void inParallel(int count, IntConsumer task) {
        try (ExecutorService clients = Executors.newFixedThreadPool(8)) {
            IntStream.range(0, count)
                    .mapToObj(number -> CompletableFuture.runAsync(() -> task.accept(number), clients))
                    .toList()
                    .forEach(CompletableFuture::join);
        }
    }
}
