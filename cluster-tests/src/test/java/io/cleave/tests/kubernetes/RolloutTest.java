package io.cleave.tests.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.control.testing.Postgres;
import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Cluster;
import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.Ports;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;

/** The chart's commands, settings, probes and hooks, in the order that Helm and a stateful set run them, while a client works. */
@Tag("long")
@EnabledIf("io.cleave.tests.kubernetes.Pods#toolsAreInstalled")
class RolloutTest {
    private final URI database = URI.create(Postgres.newDatabase().substring("jdbc:".length()));
    private final int port = Ports.free(3);

    /** What the Service routes to. A request holds its lock, which stands for the pause before a pod is stopped. */
    private final List<Api> endpoints = new ArrayList<>();

    private final ReentrantLock routing = new ReentrantLock(true);
    private volatile boolean done;

    private Chart withNodes(int count) {
        return Chart.render(
                "trustedNetwork=true",
                "nodes.heap=512m",
                "nodes.count=" + count,
                "nodes.port=" + port,
                "nodes.transportPort=" + (port + 1),
                "controlPlanes.port=" + (port + 2),
                "database.url=jdbc:postgresql://127.0.0.1:%d%s".formatted(database.getPort(), database.getPath()),
                "database.user=" + credential("user"));
    }

    private String credential(String name) {
        return database.getQuery().replaceFirst(".*%s=([^&]*).*".formatted(name), "$1");
    }

    private void route(Runnable step) {
        routing.lock();
        try {
            step.run();
        } finally {
            routing.unlock();
        }
    }

    private int work() {
        int written = 0;
        while (!done) {
            int id = written++;
            route(() -> {
                endpoints
                        .get(id % endpoints.size())
                        .put("/orders/_doc/" + id, Map.of())
                        .ok();
                endpoints
                        .get((id + 1) % endpoints.size())
                        .get("/orders/_doc/" + id)
                        .ok();
                endpoints.get(id % endpoints.size()).get("/orders/_search").ok();
            });
            LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
        }
        return written;
    }

    @Test
    void scalingUpRestartingAndScalingDownFailNoRequest(@TempDir Path dir) throws IOException {
        Chart two = withNodes(2);
        Chart three = withNodes(3);
        try (Pods pods = new Pods(
                dir,
                Map.of(
                        "password",
                        Cluster.PASSWORD,
                        "cluster-secret",
                        UUID.randomUUID().toString(),
                        "database-password",
                        credential("password")))) {
            pods.start(two, "demo-control-plane-0", "demo-control-plane-1", "demo-node-0", "demo-node-1");
            Api first = Pods.api(two, "demo-node-0");
            first.create("orders", 3, 1, Map.of());
            endpoints.addAll(List.of(first, Pods.api(two, "demo-node-1")));
            CompletableFuture<Integer> client = CompletableFuture.supplyAsync(this::work, Thread::startVirtualThread);

            pods.start(three, "demo-node-2");
            route(() -> endpoints.add(Pods.api(three, "demo-node-2")));
            await().atMost(Layouts.PATIENCE)
                    .until(() -> first.get("/_cat/shards?h=state,node").text().matches("(?s).*STARTED +demo-node-2.*"));
            assertThat(first.get("/_cat/nodes?h=zone").text()).contains("zone-of-demo-node-2");

            for (String pod : List.of(
                    "demo-control-plane-1", "demo-control-plane-0", "demo-node-2", "demo-node-1", "demo-node-0")) {
                route(() -> endpoints.remove(Pods.api(three, pod)));
                pods.stop(pod);
                pods.start(three, pod);
                if (pod.contains("node")) {
                    route(() -> endpoints.add(Pods.api(three, pod)));
                }
            }

            assertThat(pods.runJob(two, "demo-drain")).contains("Drained demo-node-2");
            route(() -> endpoints.remove(Pods.api(three, "demo-node-2")));
            pods.stop("demo-node-2");
            assertThat(pods.runJob(two, "demo-forget")).contains("Removed demo-node-2");

            done = true;
            int written = client.join();
            assertThat(first.count("orders")).isPositive().isEqualTo(written);
            first.awaitGreen("orders");
        } finally {
            done = true;
        }
    }
}
