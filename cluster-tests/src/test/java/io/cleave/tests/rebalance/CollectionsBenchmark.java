package io.cleave.tests.rebalance;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.LocalCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Creates and loads many small collections. {@code ./cleave bench collections} runs it; the test suite does not. */
class CollectionsBenchmark {
    private static final int COLLECTIONS = 1000;
    private static final int DOCUMENTS = 100;
    private static final int CLIENTS = 8;
    private static final Duration WINDOW = Duration.ofSeconds(30);

    @Test
    void createLoadAndIdle() throws IOException {
        try (LocalCluster cluster = LocalCluster.start(3, "--heap", "2g")) {
            long started = System.nanoTime();
            try (ExecutorService clients = Executors.newFixedThreadPool(CLIENTS)) {
                IntStream.range(0, COLLECTIONS)
                        .mapToObj(number -> CompletableFuture.runAsync(
                                () -> load(cluster.node(1 + number % 3), "small-" + number), clients))
                        .toList()
                        .forEach(CompletableFuture::join);
            }
            cluster.node(1).awaitGreen("small-*");
            System.out.printf(
                    "Created and loaded %,d collections of %d documents, with one replica, in %.1f s%n",
                    COLLECTIONS, DOCUMENTS, (System.nanoTime() - started) / 1e9);
            assertThat(cluster.node(1).count("small-*")).isEqualTo(COLLECTIONS * DOCUMENTS);

            for (int window = 1; window <= 3; window++) {
                Map<String, Long> before = cpuMillis(cluster);
                LockSupport.parkNanos(WINDOW.toNanos());
                Map<String, Double> percent = new TreeMap<>();
                cpuMillis(cluster)
                        .forEach((process, millis) -> percent.put(
                                process,
                                Math.round(1000.0 * (millis - before.get(process)) / WINDOW.toMillis()) / 10.0));
                System.out.printf(
                        "Idle until %d s: %.1f%% of a core in all, %s%n",
                        window * WINDOW.toSeconds(),
                        percent.values().stream()
                                .mapToDouble(Double::doubleValue)
                                .sum(),
                        percent);
            }
        }
    }

    private static void load(Api node, String collection) {
        node.create(collection, 1, 1, Map.of("title", "text", "number", "long"));
        String lines = IntStream.range(0, DOCUMENTS)
                .mapToObj(number -> "{\"index\":{}}\n{\"title\":\"book %d\",\"number\":%d}\n".formatted(number, number))
                .collect(Collectors.joining());
        assertThat(node.post("/" + collection + "/_bulk", lines)
                        .ok()
                        .required("errors")
                        .asBoolean())
                .isFalse();
    }

    private static Map<String, Long> cpuMillis(LocalCluster cluster) throws IOException {
        Map<String, Long> millis = new TreeMap<>();
        for (String process : cluster.processes()) {
            long pid = Long.parseLong(
                    Files.readString(cluster.dir().resolve(process).resolve("pid"))
                            .strip());
            millis.put(
                    process,
                    ProcessHandle.of(pid)
                            .flatMap(handle -> handle.info().totalCpuDuration())
                            .orElseThrow()
                            .toMillis());
        }
        return millis;
    }
}
