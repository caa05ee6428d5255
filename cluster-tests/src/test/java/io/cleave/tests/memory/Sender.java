package io.cleave.tests.memory;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.tests.access.Client;
import io.cleave.tests.harness.Answer;
import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Cluster;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;

/**
 * One user who sends large requests. Every answer must be a success, or a 4xx; and one that refuses for size or load must
 * name its limit.
 */
final class Sender {
    static final String PREFIX = "large-";

    private static final Pattern SERVER_FAULT = Pattern.compile("\"status\":5\\d\\d");
    private static final Pattern NAMES_A_LIMIT = Pattern.compile("\\d|quarter|limit");

    record Refusal(Duration took, String request, String reason) {}

    /** What all senders have met. */
    static final class Counts {
        final AtomicLong served = new AtomicLong();
        final Queue<Refusal> refusals = new ConcurrentLinkedQueue<>();
    }

    final Random random;
    private final Cluster cluster;
    private final String user;
    private final Client client;
    private final Counts counts;
    private boolean alwaysLargest;

    Sender(Cluster cluster, String user, long seed, Counts counts) {
        this.cluster = cluster;
        this.user = user;
        this.counts = counts;
        random = new Random(seed);
        client = Client.create(cluster.node(1), user, """
{"cluster": ["all"], "indices": [{"names": ["*"], "privileges": ["all"]}]}""");
    }

    @Override
    public String toString() {
        return user;
    }

    /** From now on, each request is of the largest size. */
    Sender atLargest() {
        alwaysLargest = true;
        return this;
    }

    /** A name that no other sender uses. */
    String own(String name) {
        return PREFIX + user + "-" + name;
    }

    /** Mostly the largest, for that is where memory runs out; otherwise anything from a tenth of it. */
    int upTo(int largest) {
        return alwaysLargest || random.nextBoolean() ? largest : random.nextInt(Math.max(1, largest / 10), largest + 1);
    }

    Answer send(String request) {
        return send(request, "");
    }

    /** To any node. In the body, single quotes stand for double ones. */
    Answer send(String request, String body) {
        long start = System.nanoTime();
        Answer answer = client.at(anyNode()).call(request, body);
        String told = "%.200s answered %d %.600s".formatted(request, answer.status(), answer.text());
        assertThat(answer.status()).as(told).isLessThan(500);
        Matcher fault = SERVER_FAULT.matcher(answer.text());
        assertThat(
                        fault.find()
                                ? answer.text()
                                        .substring(
                                                Math.max(0, fault.start() - 300),
                                                Math.min(answer.text().length(), fault.end() + 300))
                                : null)
                .as("an item of %.200s", request)
                .isNull();
        if (answer.status() == 413 || answer.status() == 429) {
            String reason = answer.json().at("/error/reason").asString();
            assertThat(reason).as(told).containsPattern(NAMES_A_LIMIT);
            counts.refusals.add(new Refusal(
                    Duration.ofNanos(System.nanoTime() - start), "%.60s %.80s".formatted(request, body), reason));
        } else {
            counts.served.incrementAndGet();
        }
        return answer;
    }

    /** As {@link #send}, for a request that is within every limit but those on memory. */
    Answer sendLegal(String request, String body) {
        Answer answer = send(request, body);
        assertThat(answer.status())
                .as("%.200s answered %.600s", request, answer.text())
                .isIn(200, 201, 413, 429);
        return answer;
    }

    void sendAtOnce(int times, String request, String body) {
        IntStream.range(0, times)
                .mapToObj(_ -> CompletableFuture.runAsync(() -> sendLegal(request, body), Thread::startVirtualThread))
                .toList()
                .forEach(CompletableFuture::join);
    }

    /** Sends a search, and reads nothing of its answer until the socket is closed. */
    Socket sendWithoutReading(Api node, String path) throws IOException {
        Socket socket = new Socket();
        socket.setReceiveBufferSize(4096);
        socket.connect(
                new InetSocketAddress(node.address().getHost(), node.address().getPort()));
        socket.getOutputStream()
                .write("GET %s HTTP/1.1\r\nHost: node\r\nAuthorization: %s\r\n\r\n"
                        .formatted(path, client.authorization())
                        .getBytes(UTF_8));
        return socket;
    }

    Api anyNode() {
        return cluster.node(1 + random.nextInt(cluster.nodeCount()));
    }

    /** Deletes the collections with these prefixes of its own, whatever the load. */
    void drop(String name) {
        cluster.node(1)
                .get("/_cat/indices/%s*?h=index".formatted(own(name)))
                .text()
                .lines()
                .gather(Gatherers.windowFixed(50))
                .forEach(names -> cluster.node(1)
                        .delete("/" + names.stream().map(String::strip).collect(Collectors.joining(",")))
                        .ok());
    }

    static String repeat(int count, String numbered, String between) {
        String[] parts = numbered.split("#", -1);
        return IntStream.range(0, count)
                .mapToObj(number -> String.join(Integer.toString(number), parts))
                .collect(Collectors.joining(between));
    }

    /** Words that do not repeat. */
    String text(int length) {
        StringBuilder text = new StringBuilder(length);
        while (text.length() < length) {
            text.append(random.nextInt(12) == 0 ? ' ' : (char) ('a' + random.nextInt(26)));
        }
        return text.toString();
    }
}
