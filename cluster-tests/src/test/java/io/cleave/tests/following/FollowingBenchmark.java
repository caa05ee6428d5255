package io.cleave.tests.following;

import com.google.common.util.concurrent.Uninterruptibles;
import io.cleave.tests.harness.Cluster;
import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.LocalCluster;
import io.cleave.tests.traffic.Traffic;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** How far a follower lags behind a busy leader, while both reshard and each loses a node. */
class FollowingBenchmark {
    private static final Duration PHASE = Duration.ofSeconds(20);
    private static final Duration SAMPLE_PAUSE = Duration.ofMillis(50);

    @Test
    void lag() throws InterruptedException {
        try (LocalCluster home = LocalCluster.start(3);
                LocalCluster site = LocalCluster.start(3)) {
            Standby standby = new Standby(home.node(1), site.node(1));
            standby.connect("admin", Cluster.PASSWORD);
            Queue<Long> lags = new ConcurrentLinkedQueue<>();
            try (Traffic traffic = new Traffic(home, "shop", 2, 1, 19)) {
                standby.follow("shop", "shop", Map.of("number_of_shards", 3)).ok();
                standby.awaitCaughtUp("shop");
                Thread.sleep(PHASE);
                Map<String, Runnable> phases = new LinkedHashMap<>();
                phases.put("steady", () -> {});
                phases.put("the leader reshards", () -> home.reshard("shop", 4));
                phases.put("the follower reshards", () -> site.reshard("shop", 2));
                phases.put("the leader loses a node", () -> {
                    String lost = leadingNode(home);
                    traffic.clients().avoiding(lost, () -> lose(home, lost));
                });
                phases.put("the follower loses a node", () -> lose(site, leadingNode(site)));
                phases.forEach((name, event) -> {
                    List<Long> sampled = sample(standby, CompletableFuture.runAsync(event, Thread::startVirtualThread));
                    report(name, sampled);
                    lags.addAll(sampled);
                });
            }
            report("all", lags);
            standby.awaitCaughtUp("shop");
            home.killAll();
            site.node(1).post("/shop/_ccr/unfollow", null).ok();
            home.up();
            standby.assertEqual("shop", "shop");
        }
    }

    /** One with a primary, but not the one that the probes talk to. */
    private static String leadingNode(Cluster cluster) {
        return Layouts.shards(cluster, "shop").stream()
                .map(Layouts::primaryOf)
                .filter(node -> !node.equals("node-1"))
                .findFirst()
                .orElseThrow();
    }

    private static void lose(LocalCluster cluster, String node) {
        cluster.kill(node);
        Uninterruptibles.sleepUninterruptibly(PHASE);
        cluster.up();
    }

    /** Times writes from their acknowledgement until a get finds them in the follower. They overlap, so a stall counts for each. */
    private static List<Long> sample(Standby standby, CompletableFuture<Void> event) {
        Queue<Long> lags = new ConcurrentLinkedQueue<>();
        try (ExecutorService probes = Executors.newVirtualThreadPerTaskExecutor()) {
            for (Instant end = Instant.now().plus(PHASE); Instant.now().isBefore(end); ) {
                probes.execute(() -> {
                    String path = "/shop/_doc/probe-" + UUID.randomUUID();
                    standby.leader().put(path, "{}").ok();
                    long acknowledged = System.nanoTime();
                    while (standby.follower().get(path).status() != 200) {
                        LockSupport.parkNanos(SAMPLE_PAUSE.toNanos());
                    }
                    lags.add((System.nanoTime() - acknowledged) / 1_000_000);
                    standby.leader().delete(path).ok();
                });
                LockSupport.parkNanos(SAMPLE_PAUSE.multipliedBy(4).toNanos());
            }
        }
        event.join();
        return List.copyOf(lags);
    }

    private static void report(String phase, Collection<Long> lags) {
        List<Long> sorted = lags.stream().sorted().toList();
        System.out.printf(
                "%-28s %4d writes, lag: median %d ms, p99 %d ms, longest %d ms%n",
                phase,
                sorted.size(),
                sorted.get(sorted.size() / 2),
                sorted.get(sorted.size() * 99 / 100),
                sorted.getLast());
    }
}
