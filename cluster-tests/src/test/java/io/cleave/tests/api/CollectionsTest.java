package io.cleave.tests.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.tests.harness.Answer;
import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.LocalCluster;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class CollectionsTest {
    private static final String ILLEGAL = "illegal_argument_exception";

    private final Api one = LocalCluster.shared().node(1);
    private final Api two = LocalCluster.shared().node(2);
    private final Api three = LocalCluster.shared().node(3);

    @Test
    void aCollectionIsSeenThroughEveryNodeOnceAcknowledged() {
        one.create("collections-life", 3, 1, Map.of("title", "text"));

        assertThat(two.get("/collections-life")
                        .ok()
                        .at("/collections-life/mappings/properties/title/type")
                        .asString())
                .isEqualTo("text");
        assertThat(three.get("/_cat/shards/collections-life?h=shard,prirep,state&s=shard:desc")
                        .text())
                .isEqualTo("2 p STARTED\n2 r STARTED\n1 p STARTED\n1 r STARTED\n0 p STARTED\n0 r STARTED\n");
        two.put("/collections-life", null).refused(400, "resource_already_exists_exception");
        three.delete("/collections-life").ok();
        assertThat(one.send("HEAD", "/collections-life", null).status()).isEqualTo(404);
    }

    @Test
    void ofRequestsThatRaceForOneWriteAliasOnlyOneWins() {
        List<Api> nodes = List.of(one, two, three);
        for (int n = 0; n < 3; n++) {
            one.create("collections-rival-" + n, 1, 0, Map.of());
        }
        for (int round = 0; round < 5; round++) {
            String alias = "/_alias/collections-contested-" + round;

            List<Answer> answers =
                    atOnce(n -> nodes.get(n).put("/collections-rival-" + n + alias, Map.of("is_write_index", true)));

            assertThat(answers).filteredOn(answer -> answer.status() == 200).hasSize(1);
            assertThat(one.get(alias).ok().size()).isEqualTo(1);
        }
    }

    @Test
    void clusterSettingsThatChangeAtOneMomentAreAllKept() {
        List<Api> nodes = List.of(one, two, three);
        List<String> names =
                List.of("action.destructive_requires_name", "action.auto_create_index", "cluster.autopilot.enabled");

        atOnce(n -> nodes.get(n).put("/_cluster/settings", Map.of("transient", Map.of(names.get(n), true))))
                .forEach(Answer::ok);
        assertThat(one.get("/_cluster/settings?flat_settings")
                        .ok()
                        .required("transient")
                        .propertyNames())
                .containsAll(names);

        atOnce(n -> nodes.get(n).put("/_cluster/settings", "{\"transient\":{\"%s\":null}}".formatted(names.get(n))))
                .forEach(Answer::ok);
        assertThat(one.get("/_cluster/settings?flat_settings")
                        .ok()
                        .required("transient")
                        .propertyNames())
                .doesNotContainAnyElementsOf(names);
    }

    private static List<Answer> atOnce(IntFunction<Answer> request) {
        return IntStream.range(0, 3)
                .mapToObj(n -> CompletableFuture.supplyAsync(() -> request.apply(n), Thread::startVirtualThread))
                .toList()
                .stream()
                .map(CompletableFuture::join)
                .toList();
    }

    @Test
    void whatIsNotSupportedIsRefusedByName() {
        one.put("/Upper", null).refused(400, "invalid_index_name_exception");
        assertThat(one.put("/collections-bad", "{\"settings\":{\"number_of_shards\":1025}}")
                        .refused(400, ILLEGAL))
                .contains("index.number_of_shards");
        assertThat(one.put("/collections-bad", "{\"settings\":{\"sort.field\":\"a\"}}")
                        .refused(400, ILLEGAL))
                .contains("index sort field");
        assertThat(one.put("/collections-bad", "{\"mapping\":{}}").refused(400, "x_content_parse_exception"))
                .contains("[mapping]");
        one.put("/collections-bad", "{\"settings\":").refused(400, "x_content_parse_exception");
        assertThat(one.delete("/collections-*").refused(400, ILLEGAL)).contains("action.destructive_requires_name");
    }

    @Test
    void healthIsYellowWhileReplicasHaveNoNode() {
        one.put("/collections-health", "{\"settings\":{\"number_of_replicas\":3}}")
                .ok();
        two.get("/_cluster/health/collections-health?wait_for_active_shards=3&wait_for_nodes=3")
                .ok();

        Answer waited = two.get("/_cluster/health/collections-health?wait_for_status=green&timeout=1ms");
        assertThat(waited.status()).isEqualTo(408);
        assertThat(waited.json().at("/status").asString()).isEqualTo("yellow");
        assertThat(waited.json().at("/unassigned_shards").asInt()).isEqualTo(1);

        three.put("/collections-health/_settings", "{\"number_of_replicas\":2}").ok();
        one.awaitGreen("collections-health");
    }

    @Test
    void aliasActionsCommitTogetherOrNotAtAll() {
        one.put("/collections-blue", "{\"aliases\":{\"collections-live\":{}}}").ok();
        one.put("/collections-green", null).ok();
        String swap = """
                {"actions":[{"remove":{"index":"collections-blue","alias":"collections-live"}},
                            {"add":{"index":"%s","alias":"collections-live"}}]}""";

        two.post("/_aliases", swap.formatted("collections-absent")).refused(404, "index_not_found_exception");
        assertThat(three.get("/_alias/collections-live").ok().propertyNames()).containsExactly("collections-blue");
        two.post("/_aliases", swap.formatted("collections-green")).ok();
        assertThat(three.put("/collections-live/_doc/1", "{}")
                        .ok()
                        .at("/_index")
                        .asString())
                .isEqualTo("collections-green");
    }

    @Test
    void aRolloverStartsFromTheComposedTemplate() {
        one.put("/_component_template/collections-part", """
                {"template":{"settings":{"number_of_shards":2},"mappings":{"properties":{"a":{"type":"long"}}}}}""").ok();
        two.put("/_index_template/collections-logs", """
                {"index_patterns":"collections-log-*","composed_of":["collections-part"],
                 "template":{"mappings":{"properties":{"b":{"type":"ip"}}}}}""").ok();
        three.put("/collections-log-1", "{\"aliases\":{\"collections-log\":{\"is_write_index\":true}}}")
                .ok();
        one.put("/collections-log/_doc/1", "{}").ok();

        assertThat(two.post("/collections-log/_rollover", null)
                        .ok()
                        .at("/rolled_over")
                        .asBoolean())
                .isTrue();
        assertThat(three.put("/collections-log/_doc/1", "{}").status()).isEqualTo(201);
        JsonNode rolled = one.get("/collections-log-000002").ok().at("/collections-log-000002");
        assertThat(rolled.at("/settings/index/number_of_shards").asString()).isEqualTo("2");
        assertThat(rolled.at("/mappings/properties").propertyNames()).containsExactly("a", "b");
        assertThat(one.count("collections-log")).isEqualTo(2);
        one.delete("/_component_template/collections-part").refused(400, ILLEGAL);
    }

    @Test
    void aWriteBlockHoldsUntilItIsReset() {
        one.put("/collections-blocked", null).ok();
        one.put("/collections-blocked/_block/write", null).ok();

        two.put("/collections-blocked/_doc/1", "{}").refused(403, "cluster_block_exception");
        three.put("/collections-blocked/_settings", "{\"index.blocks.write\":null}")
                .ok();
        two.put("/collections-blocked/_doc/1", "{}").ok();
    }

    @Test
    void aNodeTellsOfItsPeersAndItsMeters() {
        assertThat(one.get("/_cat/nodes?h=name").text()).isEqualTo("node-1\nnode-2\nnode-3\n");
        assertThat(one.get("/_nodes/http")
                        .ok()
                        .at("/nodes/node-2/http/publish_address")
                        .asString())
                .isEqualTo(two.address().getAuthority());
        assertThat(one.get("/actuator/prometheus").text())
                .contains("cleave_http_requests_seconds_count{route=\"/_cat/nodes\",status=\"200\"}");
    }
}
