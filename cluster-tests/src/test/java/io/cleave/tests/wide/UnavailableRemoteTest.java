package io.cleave.tests.wide;

import static io.cleave.tests.wide.Requests.hits;
import static io.cleave.tests.wide.Requests.json;
import static io.cleave.tests.wide.Requests.load;
import static io.cleave.tests.wide.Requests.settings;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.LocalCluster;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Remotes that refuse, are silent, are slow or speak another protocol. A small server stands in for each. */
class UnavailableRemoteTest {
    private static final String SEARCH = "/ur-posts,far:posts/_search";

    private final Api node = LocalCluster.shared().node(1);
    private final Queue<String> authorizations = new ConcurrentLinkedQueue<>();
    private HttpServer server;

    enum Fault {
        REFUSES("refused the connection"),
        IS_SILENT("is silent"),
        IS_SLOW("is slow"),
        IS_NEWER("incompatible protocol: versions 99 to 99"),
        IS_SOMETHING_ELSE("is not a Cleave data node");

        final String reason;

        Fault(String reason) {
            this.reason = reason;
        }
    }

    @BeforeAll
    static void fill() {
        load(LocalCluster.shared().node(1), "ur-posts", List.of("{n: 1}"));
    }

    private void connectTo(Fault fault) throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        String address = "127.0.0.1:" + server.getAddress().getPort();
        server.createContext("/", exchange -> {
            authorizations.add(exchange.getRequestHeaders().getFirst("Authorization"));
            if (fault != Fault.IS_SILENT && exchange.getRequestMethod().equals("GET")) {
                String body = fault == Fault.IS_SOMETHING_ELSE
                        ? "<html>"
                        : "{\"protocol\":%d,\"gateways\":[\"%s\"]}"
                                .formatted(fault == Fault.IS_NEWER ? 99 : 2, address);
                exchange.sendResponseHeaders(200, body.length());
                exchange.getResponseBody().write(body.getBytes(UTF_8));
                exchange.close();
            }
        });
        server.start();
        if (fault == Fault.REFUSES) {
            server.stop(0);
        }
        settings(
                node, "{'cluster.remote.far': {seeds: '%s', credentials: 'me:far', timeout: '1s'}}".formatted(address));
    }

    @AfterEach
    void disconnect() {
        settings(node, "{'cluster.remote.far.seeds': null}");
        if (server != null) {
            server.stop(0);
        }
    }

    @ParameterizedTest
    @EnumSource
    void theSearchFailsByNameOrSkipsTheRemoteAndSaysWhy(Fault fault) throws IOException {
        connectTo(fault);
        assertThat(node.get(SEARCH).refused(503, "connect_transport_exception"))
                .contains("remote cluster [far]", fault.reason);

        settings(node, "{'cluster.remote.far.skip_unavailable': true, 'cluster.remote.far.timeout': '1h'}");
        JsonNode answer = node.get(SEARCH + "?timeout=1s").ok();
        assertThat(hits(answer, "/_index")).containsExactly("ur-posts");
        assertThat(answer.at("/_clusters/skipped").asInt()).isEqualTo(1);
        assertThat(answer.at("/_clusters/details/far/status").asString()).isEqualTo("skipped");
        assertThat(answer.at("/_clusters/details/far/failures/0/reason/reason").asString())
                .contains(fault.reason);
        assertThat(authorizations)
                .allMatch(("Basic " + Base64.getEncoder().encodeToString("me:far".getBytes(UTF_8)))::equals);
    }

    @Test
    void aNodeRefusesAnIncompatibleCallerAndAGarbledMessageByName() {
        assertThat(node.get("/_remote/_handshake?oldest=1&newest=99")
                        .ok()
                        .get("protocol")
                        .asInt())
                .isEqualTo(2);
        assertThat(node.get("/_remote/_handshake?oldest=98&newest=99").refused(503, "connect_transport_exception"))
                .contains("incompatible protocol", "98 to 99");
        node.post("/_remote/_call/search?protocol=2", Map.of("message", "AAAA"))
                .refused(400, "illegal_argument_exception");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'cluster.remote.far.seeds': 'no-port'}",
                "{'cluster.remote.far.seeds': 'me:hunter2@localhost:1'}",
                "{'cluster.remote.far.credentials': 'me:hunter2'}",
                "{'cluster.remote.far': {seeds: 'localhost:1', credentials: 'hunter2'}}",
                "{'cluster.remote.far': {seeds: 'localhost:1', password: 'hunter2'}}",
                "{'cluster.remote.f*r.seeds': 'localhost:1'}",
                "{'cluster.remote.connect': false}"
            })
    void aFaultySettingIsRefusedWithoutShowingASecret(String change) {
        assertThat(node.put("/_cluster/settings", json("{transient: %s}".formatted(change)))
                        .refused(400, "illegal_argument_exception"))
                .doesNotContain("hunter2");
        assertThat(node.get("/_remote/info").ok().has("far")).isFalse();
    }
}
