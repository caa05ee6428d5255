package io.cleave.tests.wide;

import static io.cleave.tests.wide.Requests.PATIENCE;
import static io.cleave.tests.wide.Requests.json;
import static io.cleave.tests.wide.Requests.load;
import static io.cleave.tests.wide.Requests.metric;
import static io.cleave.tests.wide.Requests.settings;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.tests.access.Client;
import io.cleave.tests.harness.Answer;
import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Cluster;
import io.cleave.tests.harness.LocalCluster;
import java.io.IOException;
import java.net.Socket;
import java.util.Base64;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** A search that would run for days on each of three nodes, and what ends it. */
class StoppedSearchTest {
    private static final String ENDLESS = json("{aggs: {all: {composite: {sources: [%s]}}}}"
                    .formatted(IntStream.range(0, 7)
                            .mapToObj("{s%d: {terms: {field: 'n'}}}"::formatted)
                            .collect(Collectors.joining(","))))
            .toString();

    private static LocalCluster cluster;
    private static Api node;

    @BeforeAll
    static void fill() {
        cluster = LocalCluster.shared();
        node = cluster.node(1);
        node.create("endless", 3, 0, Map.of("n", "long"));
        load(
                node,
                "endless",
                Collections.nCopies(
                        30, "{n: %s}".formatted(IntStream.range(0, 100).boxed().toList())));
    }

    private static void awaitRunningOnEachNode(long searches) {
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(IntStream.rangeClosed(1, 3)
                                .mapToObj(number -> metric(cluster.node(number), "cleave_search_running")))
                        .containsOnly(searches));
    }

    @Test
    void aTimeoutGivesWhatWasFoundAndSaysSo() {
        assertThat(node.post("/endless/_search?timeout=200ms", ENDLESS)
                        .ok()
                        .get("timed_out")
                        .asBoolean())
                .isTrue();
        awaitRunningOnEachNode(0);
        JsonNode quick = node.get("/endless/_search?timeout=1m").ok();
        assertThat(quick.get("timed_out").asBoolean()).isFalse();
        assertThat(quick.at("/hits/total/value").asInt()).isEqualTo(30);
    }

    @ParameterizedTest
    @ValueSource(strings = {"allow_partial_search_results=false", "scroll=1s"})
    void aSearchThatMayNotBePartialFailsInstead(String parameter) {
        node.post("/endless/_search?timeout=200ms&" + parameter, ENDLESS).refused(429, "search_timeout_exception");
        awaitRunningOnEachNode(0);
    }

    @Test
    void itIsListedAsATaskAndCountsAgainstItsRolesLimitUntilItIsCancelled() {
        Client user = Client.create(
                node,
                "one-at-a-time",
                "{\"indices\":[{\"names\":[\"endless\"],\"privileges\":[\"read\"]}],\"limits\":{\"concurrent_searches\":1}}");
        CompletableFuture<Answer> search = CompletableFuture.supplyAsync(
                () -> user.call("POST /endless/_search", ENDLESS), Thread::startVirtualThread);
        awaitRunningOnEachNode(1);
        assertThat(user.call("GET /endless/_count").refused(429, "es_rejected_execution_exception"))
                .contains("[concurrent_searches]");
        node.get("/endless/_count").ok();

        JsonNode task = cluster.node(2)
                .get("/_tasks?actions=*search&group_by=none")
                .ok()
                .at("/tasks/0");
        assertThat(task.required("description").asString()).contains("composite");
        cluster.node(2)
                .post("/_tasks/%s:%s/_cancel".formatted(task.required("node").asString(), task.required("id")), null)
                .ok();

        search.join().refused(400, "task_cancelled_exception");
        awaitRunningOnEachNode(0);
        user.call("GET /endless/_count").ok();
    }

    @ParameterizedTest
    @ValueSource(strings = {"endless", "self:endless"})
    void aClosedConnectionStopsItOnEveryNode(String index) throws IOException {
        settings(
                node,
                "{'cluster.remote.self': {seeds: '%s', credentials: 'admin:%s', timeout: '1h'}}"
                        .formatted(node.address().getAuthority(), Cluster.PASSWORD));
        try (Socket client = new Socket(node.address().getHost(), node.address().getPort())) {
            String credentials = Base64.getEncoder().encodeToString(("admin:" + Cluster.PASSWORD).getBytes(UTF_8));
            client.getOutputStream()
                    .write(
                            "POST /%s/_search HTTP/1.1\r\nAuthorization: Basic %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s"
                                    .formatted(index, credentials, ENDLESS.length(), ENDLESS)
                                    .getBytes(UTF_8));
            awaitRunningOnEachNode(1);
        } finally {
            settings(node, "{'cluster.remote.self.seeds': null}");
        }
        awaitRunningOnEachNode(0);
    }

    @Test
    void aShardWithoutACopyIsLeftOutOnlyIfTheCallerAllows() {
        LocalCluster tiered = Tiered.cluster();
        Api coordinator = tiered.node(Tiered.COORDINATOR);
        coordinator.create("halved", 2, 0, Map.of("n", "long"));
        load(coordinator, "halved", Collections.nCopies(40, "{n: 1}"));
        tiered.kill("node-2");
        try {
            JsonNode partial = coordinator.get("/halved/_search?timeout=1s").ok();
            assertThat(partial.at("/_shards/failed").asInt()).isEqualTo(1);
            assertThat(partial.at("/_shards/failures/0/index").asString()).isEqualTo("halved");
            assertThat(partial.at("/hits/total/value").asInt()).isBetween(1, 39);
            assertThat(coordinator
                            .get("/halved/_search?timeout=100ms&allow_partial_search_results=false")
                            .status())
                    .isEqualTo(503);
        } finally {
            tiered.up();
        }
    }
}
