package io.cleave.tests.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.awaitility.Awaitility.await;

import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.LocalCluster;
import io.cleave.tests.traffic.Traffic;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** No legal request kills a node with 512 MB of heap, or has a healthy one failed over. */
class LargeRequestsTest {
    private static final long SEED = Long.getLong("memory.seed", 1);
    private static final Duration SOAK = Duration.ofMinutes(Long.getLong("memory.minutes", 10));
    private static final int SLOWEST_SHOWN = 30;
    private static final String FAILOVERS = "cleave_failovers_total";

    private static final LocalCluster cluster = LocalCluster.shared();
    private static final Sender.Counts counts = new Sender.Counts();
    private static double failoversBefore;

    @BeforeAll
    static void prepare() {
        failoversBefore = cluster.admin().meter(FAILOVERS);
        LargeRequests.prepare(cluster.node(1));
    }

    @AfterAll
    static void cleanUp() {
        cluster.node(1)
                .delete("/%s,%s".formatted(LargeRequests.MANY, LargeRequests.HEAVY))
                .ok();
    }

    @AfterEach
    void everyNodeIsWell() {
        assertThat(cluster.processes()).allMatch(cluster::isRunning);
        assertThat(cluster.admin().meter(FAILOVERS)).as("failovers").isEqualTo(failoversBefore);
        cluster.nodeNames()
                .forEach(node -> await("the requests of %s to give back their memory".formatted(node))
                        .atMost(Layouts.PATIENCE)
                        .until(() -> cluster.api(node).meter("cleave_memory_requests_bytes") < 1 << 20));
    }

    private static Sender sender(String user, long seed) {
        return new Sender(cluster, user, seed, counts);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "a document with ngrams",
                "many searches in one",
                "percentiles under many buckets",
                "clients that do not read"
            })
    void aNodeOutlives(String kind) throws IOException {
        LargeRequests.KINDS.get(kind).send(sender("alone", SEED).atLargest());
    }

    static Set<String> kinds() {
        return LargeRequests.KINDS.keySet();
    }

    /** It takes two users to fill all the memory that requests may have, which shows a kind that is charged too little. */
    @ParameterizedTest
    @MethodSource("kinds")
    @Tag("long")
    void aNodeOutlivesTwoUsersOfEveryKind(String kind) {
        Stream.of("ann", "bob").map(user -> sender(user, SEED + user.hashCode()).atLargest()).toList().stream()
                .map(sender -> CompletableFuture.runAsync(() -> send(kind, sender), Thread::startVirtualThread))
                .toList()
                .forEach(CompletableFuture::join);
    }

    @Test
    @Tag("long")
    void aNodeOutlivesEveryRoute() {
        RouteSweep.all(sender("alone", SEED));
    }

    @Test
    @Tag("long")
    void aClusterOutlivesHundredsOfWideCollections() {
        LargeRequests.wideCollections(sender("alone", SEED), 200);
    }

    /** Three users send kinds at random, while checked clients write to a collection that keeps being resharded. */
    @Test
    @Tag("long")
    void aClusterOutlivesThemAllAtOnce() {
        Instant end = Instant.now().plus(SOAK);
        Random random = new Random(SEED);
        int reshards = 0;
        try (Traffic traffic = new Traffic(cluster, "beside-large", 2, 1, SEED)) {
            CompletableFuture<?> senders = CompletableFuture.allOf(Stream.of("ann", "bob", "cy")
                    .map(user -> sender(user, random.nextLong()))
                    .map(sender -> CompletableFuture.runAsync(() -> sendUntil(end, sender), Thread::startVirtualThread))
                    .toArray(CompletableFuture<?>[]::new));
            for (; !senders.isDone(); reshards++) {
                cluster.reshard("beside-large", 1 + (reshards + 2) % 5);
                traffic.awaitProgress(30);
            }
            senders.join();
        }
        cluster.node(1).delete("/beside-large").ok();
        List<Sender.Refusal> refusals = counts.refusals.stream()
                .sorted(Comparator.comparing(Sender.Refusal::took))
                .toList();
        System.out.printf(
                "seed %d: %d reshards, %d requests answered, %d refused: median %d ms, slowest %d ms%n",
                SEED,
                reshards,
                counts.served.get(),
                refusals.size(),
                refusals.get(refusals.size() / 2).took().toMillis(),
                refusals.getLast().took().toMillis());
        refusals.reversed().stream().limit(SLOWEST_SHOWN).forEach(System.out::println);
    }

    private static void sendUntil(Instant end, Sender sender) {
        List<String> kinds = List.copyOf(kinds());
        while (Instant.now().isBefore(end)) {
            send(kinds.get(sender.random.nextInt(kinds.size())), sender);
        }
    }

    private static void send(String kind, Sender sender) {
        System.out.printf("%s %s sends %s%n", Instant.now(), sender, kind);
        assertThatCode(() -> LargeRequests.KINDS.get(kind).send(sender))
                .as("%s, with seed %d", kind, SEED)
                .doesNotThrowAnyException();
    }
}
