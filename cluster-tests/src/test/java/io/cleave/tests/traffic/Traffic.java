package io.cleave.tests.traffic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.tests.harness.Answer;
import io.cleave.tests.harness.Cluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/**
 * A collection under checked load. Closing it stops the load, checks the final state, and throws the first violation.
 *
 * <ul>
 *   <li>Writers know the result, version and sequence number that each write must give, and what a search must show
 *       after a refresh.
 *   <li>A reader checks that gets are linearizable.
 *   <li>Two rivals add to one counter with {@code if_seq_no}; it must end at the number of their successes.
 *   <li>A fixed set of documents is rewritten without pause, and every search must see each of them exactly once.
 * </ul>
 */
public final class Traffic implements AutoCloseable {
    public static final int FIXED_DOCUMENTS = 300;
    /** Leaves most of a small machine to the cluster. */
    private static final Duration PACE = Duration.ofMillis(15);

    private final Clients clients;
    private final String collection;
    private final List<KeyWriter> writers;
    private final List<Register> registers;
    private final List<Thread> threads = new ArrayList<>();
    private final List<AtomicLong> steps = new ArrayList<>();
    private final AtomicLong increments = new AtomicLong();
    private final AtomicReference<Throwable> violation = new AtomicReference<>();
    private volatile boolean stopped;

    public Traffic(Cluster cluster, String collection, int shards, int replicas, long seed) {
        this.clients = new Clients(cluster);
        this.collection = collection;
        var keyword = Map.of("type", "keyword");
        var number = Map.of("type", "long");
        var fields = Map.of(
                "owner",
                keyword,
                "key",
                keyword,
                "value",
                number,
                "parts",
                Map.of("type", "nested", "properties", Map.of("of", number)));
        send(
                        "PUT",
                        "",
                        Map.of(
                                "settings",
                                Map.of("number_of_shards", shards, "number_of_replicas", replicas),
                                "mappings",
                                Map.of("properties", fields)))
                .ok();
        cluster.node(1).awaitGreen(collection);
        rewriteFixed(IntStream.range(0, FIXED_DOCUMENTS));
        send("PUT", "/_doc/counter?refresh=true", Map.of("value", 0)).ok();
        send("POST", "/_refresh", null).ok();

        Random seeds = new Random(seed);
        writers = IntStream.range(0, 2)
                .mapToObj(n -> new KeyWriter(clients, collection, "w" + n, seeds.nextLong()))
                .toList();
        registers =
                writers.stream().flatMap(writer -> writer.registers().stream()).toList();
        writers.forEach(writer -> repeat(writer::step));
        Random reads = new Random(seeds.nextLong());
        repeat(() -> checkGet(registers.get(reads.nextInt(registers.size()))));
        repeat(this::increment);
        repeat(this::increment);
        Random rewrites = new Random(seeds.nextLong());
        repeat(() -> {
            rewriteFixed(rewrites.ints(5, 0, FIXED_DOCUMENTS));
            assertEachFixedOnce(keys(send("POST", "/_search", fixedSearch(1000)).ok()));
        });
    }

    public Clients clients() {
        return clients;
    }

    /** A search for the documents that always exist. */
    public static Map<String, Object> fixedSearch(int size) {
        return Map.of("size", size, "query", Map.of("term", Map.of("owner", "fixed")));
    }

    public static List<String> keys(JsonNode answer) {
        return answer.at("/hits/hits")
                .valueStream()
                .map(hit -> hit.required("_id").asString())
                .toList();
    }

    public static void assertEachFixedOnce(List<String> ids) {
        assertThat(ids.stream().sorted().toList())
                .isEqualTo(IntStream.range(0, FIXED_DOCUMENTS)
                        .mapToObj(n -> "fixed-" + n)
                        .sorted()
                        .toList());
    }

    /** Returns once every client has had this many more requests answered, or throws a violation. */
    public void awaitProgress(int requests) {
        List<Long> goals = steps.stream().map(done -> done.get() + requests).toList();
        await().atMost(Duration.ofMinutes(2))
                .pollInterval(PACE)
                .until(() -> violation.get() != null
                        || IntStream.range(0, goals.size())
                                .allMatch(n -> steps.get(n).get() >= goals.get(n)));
        throwViolation();
    }

    private Answer send(String method, String path, Object body) {
        return clients.send(method, "/" + collection + path, body);
    }

    private void repeat(Runnable step) {
        AtomicLong done = new AtomicLong();
        steps.add(done);
        threads.add(Thread.startVirtualThread(() -> {
            try {
                while (!stopped) {
                    step.run();
                    done.incrementAndGet();
                    LockSupport.parkNanos(PACE.toNanos());
                }
            } catch (Throwable failure) {
                violation.compareAndSet(null, failure);
            }
        }));
    }

    private void rewriteFixed(IntStream numbers) {
        StringBuilder body = new StringBuilder();
        numbers.forEach(n -> body.append("{\"index\":{\"_id\":\"fixed-%d\"}}\n{\"owner\":\"fixed\"}\n".formatted(n)));
        JsonNode answer = send("POST", "/_bulk", body.toString()).ok();
        assertThat(answer.required("errors").asBoolean()).as("%s", answer).isFalse();
    }

    private void checkGet(Register register) {
        register.checkRead(() -> {
            JsonNode answer =
                    clients.send("GET", register.path(collection), null).json();
            assertThat(answer.has("found")).as("%s", answer).isTrue();
            return answer.required("found").asBoolean()
                    ? answer.at("/_source/value").asLong()
                    : Register.ABSENT;
        });
    }

    private void increment() {
        long atLeast = increments.get();
        JsonNode counter = send("GET", "/_doc/counter", null).ok();
        long value = counter.at("/_source/value").asLong();
        assertThat(value).as("the counter").isGreaterThanOrEqualTo(atLeast);
        String condition = "?if_seq_no=%s&if_primary_term=%s"
                .formatted(counter.required("_seq_no"), counter.required("_primary_term"));
        Answer answer = send("PUT", "/_doc/counter" + condition, Map.of("value", value + 1));
        if (answer.status() != 409) {
            answer.ok();
            increments.incrementAndGet();
        }
    }

    private void throwViolation() {
        if (violation.get() != null) {
            throw new AssertionError("a client of %s saw a promise broken".formatted(collection), violation.get());
        }
    }

    @Override
    public void close() {
        stopped = true;
        await().atMost(Duration.ofMinutes(2)).until(() -> threads.stream().noneMatch(Thread::isAlive));
        throwViolation();
        registers.forEach(this::checkGet);
        writers.forEach(KeyWriter::checkSearchAfterRefresh);
        assertThat(send("GET", "/_doc/counter", null).ok().at("/_source/value").asLong())
                .as("the counter")
                .isEqualTo(increments.get());
        long existing = registers.stream()
                .filter(register -> register.value() != Register.ABSENT)
                .count();
        assertThat(send("GET", "/_count", null).ok().required("count").asLong())
                .isEqualTo(FIXED_DOCUMENTS + 1 + existing);
    }
}
