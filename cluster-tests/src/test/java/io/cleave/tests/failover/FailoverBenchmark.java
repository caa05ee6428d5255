package io.cleave.tests.failover;

import static org.awaitility.Awaitility.await;

import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.OnIsolatedCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Measures how long each kind of failure stops writes, or changes to the topology, for a client elsewhere. */
@Tag("long")
class FailoverBenchmark extends OnIsolatedCluster {
    private static final int RUNS = 3;

    @Test
    void measure() {
        cluster.node(1).create(NAME, 1, 1, Map.of());
        cluster.node(1).addNoise(NAME, 5000);
        Map<String, Consumer<String>> faults = new LinkedHashMap<>();
        faults.put("killed", cluster::kill);
        faults.put("frozen", cluster::freeze);
        faults.put("cut off", cluster.network()::isolate);
        faults.forEach((name, fault) -> {
            report("primary " + name, () -> primary(), fault, "/books/_doc/1", _ -> Map.of());
            report(
                    "control plane " + name,
                    () -> leader(),
                    fault,
                    "/books/_mapping",
                    run -> Map.of("_meta", Map.of("run", name + run)));
        });
    }

    private void report(
            String label, Supplier<String> victims, Consumer<String> fault, String path, IntFunction<Object> body) {
        List<Double> seconds = new ArrayList<>();
        for (int run = 0; run < RUNS; run++) {
            String victim = victims.get();
            Api node = cluster.nodeOtherThan(victim);
            // Reads make the replica promise not to lead, and it keeps that promise before it serves.
            node.get("/books/_doc/1");
            long start = System.nanoTime();
            fault.accept(victim);
            Object sent = body.apply(run);
            await().atMost(Layouts.PATIENCE)
                    .pollDelay(Duration.ZERO)
                    .pollInterval(Layouts.POLL)
                    .until(() -> node.put(path, sent).status() < 300);
            seconds.add((System.nanoTime() - start) / 1e9);
            if (cluster.isRunning(victim)) {
                cluster.thaw(victim);
            }
            cluster.network().heal();
            cluster.up();
            Layouts.assertWhole(cluster, NAME, 1, 1);
        }
        Collections.sort(seconds);
        System.out.printf("%-22s median %.1f s, slowest %.1f s%n", label, seconds.get(RUNS / 2), seconds.getLast());
    }
}
