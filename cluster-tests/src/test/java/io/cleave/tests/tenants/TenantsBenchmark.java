package io.cleave.tests.tenants;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.model.hash.HashRange;
import io.cleave.tests.access.Client;
import io.cleave.tests.harness.Answer;
import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.LocalCluster;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Prints the figures of the guide to tenants. With PEER_URL set, the flood is also sent to that Elasticsearch or OpenSearch. */
@Tag("long")
class TenantsBenchmark {
    private static final List<String> WORDS =
            List.of("red", "green", "blue", "shoe", "sock", "boot", "hat", "coat", "wool", "silk");

    private static LocalCluster cluster;

    @BeforeAll
    static void start() {
        cluster = LocalCluster.start(3, "--heap", "1g");
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void aTenantWithMostOfAMillionDocumentsIsCutUnderTraffic() {
        try (TenantTraffic traffic = new TenantTraffic(cluster, "cut", 1_000_000)) {
            traffic.awaitSamples(7);
            long start = System.nanoTime();
            cluster.reshard("cut", 7);
            System.out.printf("cut in %.1f s: %s%n", (System.nanoTime() - start) / 1e9, traffic.sizes());
            assertThat(traffic.sizes()).allMatch(size -> size <= 1.3 * 1_000_000 / 7);
        }
    }

    private static String bulk(int documents, Supplier<String> routing) {
        Random random = ThreadLocalRandom.current();
        return Stream.generate(() -> "{\"index\":{\"routing\":\"%s\"}}\n{\"number\":%d,\"text\":\"%s\"}\n"
                        .formatted(
                                routing.get(),
                                random.nextInt(100_000),
                                random.ints(20, 0, 10_000)
                                        .mapToObj(n -> WORDS.get(n % 10) + n / 10)
                                        .collect(Collectors.joining(" "))))
                .limit(documents)
                .collect(Collectors.joining());
    }

    /** Repeats the request, with a pause, until the returned action is run. That throws any failure. */
    private static Runnable repeat(int clients, Duration pause, IntConsumer request) {
        AtomicBoolean stopped = new AtomicBoolean();
        List<CompletableFuture<Void>> running = IntStream.range(0, clients)
                .mapToObj(client -> CompletableFuture.runAsync(
                        () -> {
                            for (int turn = client; !stopped.get(); turn++) {
                                request.accept(turn);
                                LockSupport.parkNanos(pause.toNanos());
                            }
                        },
                        Thread::startVirtualThread))
                .toList();
        return () -> {
            stopped.set(true);
            running.forEach(CompletableFuture::join);
        };
    }

    private static List<String> reasons() {
        return cluster.rebalance("action=OPERATIONS").ok().findValuesAsString("reason");
    }

    /** The busiest node's load in the last minute, as a multiple of the mean. */
    private static double peak() {
        LongSummaryStatistics nodes = cluster.rebalance("action=LOADSTATUS")
                .ok()
                .at("/load/nodes")
                .valueStream()
                .mapToLong(node -> node.required("cpu_millis").asLong())
                .summaryStatistics();
        return nodes.getMax() * 3.0 / nodes.getSum();
    }

    @Test
    void theAutopilotFollowsAHotSpot() {
        Api api = cluster.node(1);
        api.create("hot", 3, 1, Map.of("number", "long", "text", "text"));
        api.put("/hot/_settings", Map.of("index.autopilot.load", true)).ok();
        // Three nodes and their clients share this machine's processors.
        api.put("/_cluster/settings", Map.of("persistent", Map.of("cluster.autopilot.load.min_busy", 2)))
                .ok();
        AtomicReference<String> hot = new AtomicReference<>();
        Supplier<String> routing = () -> {
            int draw = ThreadLocalRandom.current().nextInt(1000);
            return draw < 800 ? hot.get() : "tenant-" + draw;
        };
        // Each is picked on a shard that is still whole, so that each is a new hot spot.
        List<String> tenants = HashRange.ALL.split(3).stream()
                .map(range -> IntStream.range(0, 100)
                        .mapToObj(n -> "large-" + n)
                        .filter(name -> range.contains(HashRange.ofRouting(name)))
                        .findFirst()
                        .orElseThrow())
                .toList();
        hot.set(tenants.getFirst());
        Runnable stop = repeat(
                2,
                Duration.ofMillis(100),
                turn -> cluster.node(1 + turn % 3)
                        .post("/hot/_bulk?filter_path=errors", bulk(300, routing))
                        .ok());
        for (String tenant : tenants) {
            hot.set(tenant);
            long start = System.nanoTime();
            await().atMost(Layouts.PATIENCE)
                    .until(() -> reasons().stream().anyMatch(reason -> reason.contains("[" + tenant + "]")));
            double found = (System.nanoTime() - start) / 1e9;
            await().pollDelay(Duration.ofSeconds(70))
                    .atMost(Duration.ofMinutes(5))
                    .until(() -> peak() <= 1.3);
            System.out.printf(
                    "%s: found in %.0f s; the last minute's peak is %.2f times the mean; %d operations so far%n",
                    tenant, found, peak(), reasons().size());
        }
        int operations = reasons().size();
        await().during(Duration.ofMinutes(1))
                .atMost(Duration.ofSeconds(65))
                .untilAsserted(() -> assertThat(reasons()).hasSize(operations));
        System.out.printf(
                "still for a further minute, with a peak of %.2f, after %s%n",
                peak(), reasons().reversed());
        stop.run();
        api.delete("/hot").ok();
    }

    @Test
    void aFloodOfHeavySearchesLeavesAnotherUsersLightOnesQuick() {
        Client light = Client.create(cluster.node(1), "light", Client.granting("read", "flood"));
        flood("Cleave", cluster.node(1), request -> light.call("GET " + request));
        String peer = System.getenv("PEER_URL");
        if (peer != null) {
            Api api = new Api(URI.create(peer));
            flood("the peer", api, api::get);
        }
    }

    private static void flood(String system, Api api, Function<String, Answer> lightUser) {
        api.create("flood", 3, 1, Map.of("number", "long", "text", "text"));
        IntStream.range(0, 60)
                .forEach(_ -> api.post(
                                "/flood/_bulk?filter_path=errors",
                                bulk(
                                        5000,
                                        () -> "t" + ThreadLocalRandom.current().nextInt()))
                        .ok());
        api.post("/flood/_forcemerge?max_num_segments=1", null).ok();
        api.post("/flood/_refresh", null).ok();
        String heavy =
                "{\"size\":0,\"aggs\":{\"a\":{\"histogram\":{\"field\":\"number\",\"interval\":1000},\"aggs\":{\"b\":{\"percentiles\":{\"field\":\"number\"}}}}}}";
        Supplier<Answer> light = () -> lightUser.apply(
                "/flood/_search?q=text:shoe" + ThreadLocalRandom.current().nextInt(1000));
        IntStream.range(0, 20_000).forEach(_ -> light.get().ok());
        double quiet = p99(light);
        Runnable stop = repeat(
                32,
                Duration.ZERO,
                _ -> assertThat(api.post("/flood/_search?request_cache=false", heavy)
                                .status())
                        .isIn(200, 429));
        var _ = p99(light);
        double flooded = p99(light);
        stop.run();
        System.out.printf(
                "%s: the light searches' p99 is %.1f ms quiet, and %.1f ms in a flood%n", system, quiet, flooded);
        api.delete("/flood").ok();
    }

    /** In milliseconds, of one search every 20 ms for 20 s. */
    private static double p99(Supplier<Answer> search) {
        List<Long> nanos = new ArrayList<>();
        for (long end = System.nanoTime() + Duration.ofSeconds(20).toNanos();
                System.nanoTime() < end;
                LockSupport.parkNanos(20_000_000)) {
            long start = System.nanoTime();
            search.get().ok();
            nanos.add(System.nanoTime() - start);
        }
        Collections.sort(nanos);
        return nanos.get(nanos.size() * 99 / 100) / 1e6;
    }
}
