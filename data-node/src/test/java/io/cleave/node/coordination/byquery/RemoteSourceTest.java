package io.cleave.node.coordination.byquery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.cleave.engine.support.json.Options;
import io.cleave.node.cluster.config.Tls;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Against a server of the test's own, which gives the answers that a cluster in trouble would. */
class RemoteSourceTest {
    private static final String FIRST_PAGE =
            "{'_scroll_id': 's', 'hits': {'total': {'value': 2}, 'hits': [{'_index': 'a', '_id': '1', '_version': 7, '_source': {'n': 1.10}}]}}";

    private final Queue<String> answers = new ConcurrentLinkedQueue<>();
    private final List<String> requests = new CopyOnWriteArrayList<>();
    private final List<String> bodies = new CopyOnWriteArrayList<>();
    private HttpServer server;

    @BeforeEach
    void start() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0, "/", exchange -> {
            requests.add(
                    exchange.getRequestMethod() + " " + exchange.getRequestURI().getPath());
            bodies.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            String answer = Objects.requireNonNullElse(answers.poll(), "{}");
            byte[] body = answer.replace('\'', '"').getBytes(UTF_8);
            exchange.getResponseHeaders().add("Location", "/elsewhere");
            exchange.sendResponseHeaders(
                    answer.equals("moved") ? 307 : answer.startsWith("Unknown key") ? 400 : 200, body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
        });
        server.start();
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    private RemoteHost host(String address, String... allowed) {
        return RemoteHost.read(
                Options.body(
                        "remote",
                        Map.of(
                                "host",
                                address.replace("PORT", "" + server.getAddress().getPort()))),
                List.of(allowed));
    }

    private Source.Batches open() {
        return new RemoteSource(host("http://127.0.0.1:PORT", "127.0.0.1:*"), Tls.NONE.clientContext(), "a", null)
                .open(1);
    }

    @Test
    void aHostMustBeListed() {
        assertThatThrownBy(() -> host("http://127.0.0.1:PORT")).hasMessageContaining("not whitelisted");
        assertThatThrownBy(() -> host("http://127.0.0.1:PORT", "localhost:*")).hasMessageContaining("not whitelisted");
        assertThatThrownBy(() -> host("http://localhost:secret@127.0.0.1:PORT", "localhost:*"))
                .hasMessageContaining("without credentials")
                .hasMessageNotContaining("secret");
    }

    @ParameterizedTest
    @ValueSource(strings = {"{'hits': {'hits': []}}", "{'_shards': {'failed': 1}}", "<html>", "moved"})
    void aScrollThatBreaksOffFailsAndIsCleared(String second) {
        answers.addAll(List.of(FIRST_PAGE, second));
        try (Source.Batches batches = open()) {
            assertThat(batches.next()).singleElement().satisfies(match -> {
                assertThat(match.document().source().utf8ToString()).isEqualTo("{\"n\": 1.10}");
                assertThat(match.stamp().version()).isEqualTo(7);
            });
            assertThatThrownBy(batches::next).hasMessageContaining("the remote host");
        }
        assertThat(requests).containsExactly("POST /a/_search", "POST /_search/scroll", "DELETE /_search/scroll");
    }

    @Test
    void asksForVectorsUnlessTheHostDoesNotKnowTheQuestion() {
        answers.addAll(List.of("Unknown key for a VALUE_BOOLEAN in [exclude_vectors].", FIRST_PAGE));
        try (Source.Batches batches = open()) {
            assertThat(batches.next()).hasSize(1);
        }
        assertThat(bodies.getFirst()).contains("\"_source\":{\"exclude_vectors\":false}");
        assertThat(bodies.get(1)).doesNotContain("_source");
    }
}
