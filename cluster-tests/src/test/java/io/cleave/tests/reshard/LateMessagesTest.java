package io.cleave.tests.reshard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.cleave.model.control.ControlProtocol;
import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.LocalCluster;
import io.cleave.tests.traffic.Traffic;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The nodes reach the control plane through a proxy, which keeps each message and delivers it again later. */
class LateMessagesTest {
    private static final String NAME = "books";
    private static final String VERSION = "cleave_topology_version";

    private record Message(String path, List<String> headers, String body) {}

    private final HttpClient client = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();
    private final List<Message> toControlPlane = new CopyOnWriteArrayList<>();
    private final List<byte[]> updates = new CopyOnWriteArrayList<>();
    private final Queue<byte[]> lateUpdates = new ConcurrentLinkedQueue<>();
    private final CompletableFuture<URI> controlPlane = new CompletableFuture<>();

    @Test
    @Tag("long")
    void controlMessagesThatComeLateAndTwiceChangeNothing() throws IOException {
        HttpServer proxy =
                HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0, "/", this::pass);
        proxy.setExecutor(Thread::startVirtualThread);
        proxy.start();
        try (LocalCluster cluster = LocalCluster.stopped(
                2,
                "--set",
                "nodes:cleave.control-planes=http://127.0.0.1:"
                        + proxy.getAddress().getPort())) {
            controlPlane.complete(cluster.admin().address());
            cluster.up();
            Api node = cluster.node(1);
            node.put("/deleted/_doc/1", Map.of("field", "new")).ok();
            node.put("/_index_template/removed", Map.of("index_patterns", "none-*"))
                    .ok();
            node.delete("/_index_template/removed").ok();
            node.delete("/deleted").ok();
            try (Traffic traffic = new Traffic(cluster, NAME, 2, 1, 1)) {
                cluster.reshard(NAME, 3);
                traffic.clients().avoiding("node-2", () -> {
                    cluster.stop("node-2");
                    cluster.up();
                });
                cluster.reshard(NAME, 1);
                Layouts.assertWhole(cluster, NAME, 1, 1);
                double before = cluster.admin().meter(VERSION);

                deliverAllAgain();
                // A change ends the nodes' watches, and the next ones get the old updates.
                node.put("/_index_template/nudge", Map.of("index_patterns", "none-*"))
                        .ok();
                await().atMost(Layouts.PATIENCE).until(lateUpdates::isEmpty);

                traffic.awaitProgress(5);
                assertThat(cluster.processes())
                        .extracting(process -> cluster.api(process).meter(VERSION))
                        .containsOnly(before + 1);
            }
            Layouts.assertWhole(cluster, NAME, 1, 1);
        } finally {
            proxy.stop(0);
        }
    }

    private void deliverAllAgain() {
        List<Message> messages = new ArrayList<>(toControlPlane);
        assertThat(messages).extracting(Message::path).contains(ControlProtocol.EDIT_PATH, ControlProtocol.REPORT_PATH);
        Collections.shuffle(messages, new Random(1));
        for (Message message : messages) {
            assertThat(List.of(deliver(message), deliver(message)))
                    .extracting(HttpResponse::statusCode)
                    .doesNotContain(500);
        }
        List<byte[]> sent = List.copyOf(updates);
        lateUpdates.addAll(sent.reversed());
        lateUpdates.addAll(sent);
    }

    private void pass(HttpExchange exchange) throws IOException {
        List<String> headers = Stream.of(
                        "Authorization", "Content-Type", ControlProtocol.LEVELS_HEADER, ControlProtocol.NODE_HEADER)
                .flatMap(name -> Stream.of(name, exchange.getRequestHeaders().getFirst(name)))
                .toList();
        Message message = new Message(
                exchange.getRequestURI().getPath(),
                headers,
                new String(exchange.getRequestBody().readAllBytes(), UTF_8));
        boolean isWatch = message.path.equals(ControlProtocol.WATCH_PATH);
        try (exchange) {
            byte[] answer = isWatch ? lateUpdates.poll() : null;
            int status = 200;
            if (answer == null) {
                HttpResponse<byte[]> response = deliver(message);
                answer = response.body();
                status = response.statusCode();
                if (status == 200) {
                    var _ = isWatch ? updates.add(answer) : toControlPlane.add(message);
                }
            }
            exchange.sendResponseHeaders(status, answer.length);
            exchange.getResponseBody().write(answer);
        }
    }

    private HttpResponse<byte[]> deliver(Message message) {
        HttpRequest request = HttpRequest.newBuilder(controlPlane.join().resolve(message.path))
                .headers(message.headers.toArray(String[]::new))
                .POST(HttpRequest.BodyPublishers.ofString(message.body))
                .build();
        return client.sendAsync(request, HttpResponse.BodyHandlers.ofByteArray())
                .join();
    }
}
