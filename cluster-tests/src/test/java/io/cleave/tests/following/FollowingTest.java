package io.cleave.tests.following;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.tests.access.Client;
import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.LocalCluster;
import io.cleave.tests.traffic.Traffic;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class FollowingTest {
    private static final LocalCluster CLUSTER = LocalCluster.shared();
    private static final Api API = CLUSTER.node(1);
    private static final Standby STANDBY = new Standby(API, CLUSTER.node(2));

    @BeforeAll
    static void connect() {
        Client.create(API, "fo-reader", Client.granting("read", "fo-*"));
        STANDBY.connect("fo-reader", Client.PASSWORD);
    }

    @AfterAll
    static void disconnect() {
        STANDBY.disconnect();
    }

    @AfterEach
    void cleanUp() {
        API.delete("/fo-lead,fo-lead-previous,fo-copy,private-fo?ignore_unavailable")
                .ok();
    }

    private static String json(String text) {
        return text.replace('\'', '"');
    }

    @Test
    void followsThroughReshardsOfBothSidesAndIsPromoted() {
        try (Traffic traffic = new Traffic(CLUSTER, "fo-lead", 2, 1, 19)) {
            STANDBY.follow("fo-copy", "fo-lead", Map.of("number_of_shards", 3)).ok();
            STANDBY.awaitCaughtUp("fo-copy");
            CLUSTER.reshard("fo-lead", 3);
            traffic.awaitProgress(5);
            CLUSTER.reshard("fo-copy", 1);
            traffic.awaitProgress(5);
        }
        API.put("/fo-lead/_doc/last?routing=acme", json("{'novel': 1.5}")).ok();
        API.put("/fo-lead/_alias/fo-shown", null).ok();
        STANDBY.awaitCaughtUp("fo-copy");

        assertThat(API.put("/fo-copy/_doc/own", "{}").refused(403, "cluster_block_exception"))
                .contains("site:fo-lead");
        assertThat(API.get("/fo-copy/_mapping").text()).contains("novel");
        assertThat(API.get("/fo-copy/_alias").text()).contains("fo-shown");
        API.post("/fo-copy/_ccr/unfollow", null).ok();
        STANDBY.assertEqual("fo-lead", "fo-copy");
        JsonNode read = API.get("/fo-lead/_doc/last?routing=acme").ok();
        JsonNode written = API.put(
                        "/fo-copy/_doc/last?routing=acme&if_seq_no=%s&if_primary_term=%s"
                                .formatted(read.path("_seq_no"), read.path("_primary_term")),
                        "{}")
                .ok();
        assertThat(written.path("_seq_no").asLong())
                .isGreaterThan(read.path("_seq_no").asLong());

        // The old site comes back as the follower.
        API.delete("/fo-lead").ok();
        STANDBY.follow("fo-lead", "fo-copy", Map.of()).ok();
        STANDBY.awaitCaughtUp("fo-lead");
        STANDBY.assertEqual("fo-copy", "fo-lead");
    }

    @Test
    void readsOnAcrossAReshardAndCopiesAgainOnlyWhenTheLogsAreGone() {
        API.create("fo-lead", 2, 0, Map.of("price", "keyword"));
        API.addNoise("fo-lead", 300);
        API.put("/fo-lead/_doc/doomed?routing=acme", json("{'price': '1'}")).ok();
        STANDBY.follow("fo-copy", "fo-lead", Map.of("mode", "logsdb")).ok();
        STANDBY.awaitCaughtUp("fo-copy");
        CLUSTER.reshard("fo-lead", 3);
        API.put("/fo-lead/_doc/after", json("{'price': '2'}")).ok();
        assertThat(STANDBY.awaitCaughtUp("fo-copy").path("copies_started").asInt())
                .isEqualTo(1);

        API.post("/fo-copy/_ccr/pause_follow", null).ok();
        assertThat(API.get("/_all/_ccr/info")
                        .ok()
                        .at("/follower_indices/0/status")
                        .asString())
                .isEqualTo("paused");
        API.delete("/fo-lead/_doc/doomed?routing=acme").ok();
        API.post("/fo-lead/_remap", json("""
                {'mappings': {'properties': {'price': {'type': 'long'}}}, 'settings': {'mode': 'logsdb'}}""")).ok();
        API.put("/fo-lead/_doc/later", json("{'price': 3, 'colour': 'red'}")).ok();
        assertThat(API.get("/fo-copy/_doc/later").status()).isEqualTo(404);
        API.post("/fo-copy/_ccr/resume_follow", null).ok();
        STANDBY.awaitCaughtUp("fo-copy");

        STANDBY.assertEqual("fo-lead", "fo-copy");
        assertThat(API.get("/fo-copy/_mapping")
                        .ok()
                        .at("/fo-copy/mappings/properties/price/type")
                        .asString())
                .isEqualTo("keyword");

        API.delete("/fo-lead").ok();
        API.create("fo-lead", 1, 0, Map.of());
        await().untilAsserted(() ->
                assertThat(STANDBY.stats("fo-copy").path("failure").toString()).contains("was deleted"));
        assertThat(API.count("fo-copy")).isEqualTo(302);
        assertThat(CLUSTER.nodeNames()).allMatch(node -> CLUSTER.api(node).meter("cleave_following_lag_seconds") == 0);
    }

    @Test
    void aFollowerStopsWhenItsLeaderIsReplacedAndCannotItselfBeRewritten() {
        String replace =
                "action=REBALANCE&scaling_strategy=SMART_MERGE_DISTRIBUTED&collection=private-fo&replace=true&num_shards=1&dest_collection=";
        API.create("private-fo", 1, 0, Map.of());
        API.create("fo-lead", 1, 0, Map.of());
        API.put("/fo-lead/_alias/fo-shown", null).ok();
        STANDBY.follow("fo-copy", "fo-lead", Map.of()).ok();
        STANDBY.awaitCaughtUp("fo-copy");
        assertThat(API.post("/fo-copy/_remap", json("{'pipeline': 'any'}")).text())
                .contains("is a follower");
        assertThat(CLUSTER.rebalance(replace + "fo-copy").text()).contains("unfollow it first");

        CLUSTER.rebalance(replace + "fo-lead").ok();

        await().untilAsserted(() ->
                assertThat(STANDBY.stats("fo-copy").path("failure").toString()).contains("replaced by a copy"));
        assertThat(API.get("/fo-copy/_alias").text()).contains("fo-shown");
    }

    @Test
    void aPatternFollowsAStreamThroughItsRollovers() {
        API.put("/_index_template/fo-events", json("{'index_patterns': ['fo-events*'], 'data_stream': {}}"))
                .ok();
        API.put("/_ccr/auto_follow/events", json("""
                {'remote_cluster': 'site', 'leader_index_patterns': ['fo-events'], 'follow_index_pattern': '{{leader_index}}-copy'}""")).ok();
        String event = json("{'@timestamp': '2026-03-01T10:00:00Z'}");
        API.post("/fo-events/_doc?refresh", event).ok();
        API.post("/fo-events/_rollover", null).ok();
        API.post("/fo-events/_doc?refresh", event).ok();

        await().atMost(Layouts.PATIENCE).untilAsserted(() -> {
            assertThat(API.count("fo-events-copy")).isEqualTo(2);
            API.post("/fo-events-copy/_rollover", null).refused(400, "illegal_argument_exception");
        });
        API.delete("/_ccr/auto_follow/events").ok();
        await().untilAsserted(
                        () -> API.post("/fo-events-copy/_ccr/unfollow", null).ok());

        assertThat(API.post("/fo-events-copy/_doc", event).ok().path("_index").asString())
                .endsWith("000002");
        API.delete("/_data_stream/fo-events,fo-events-copy").ok();
        API.delete("/_index_template/fo-events").ok();
    }

    @Test
    void theRemotesUserMustBeAllowedToSeeEverything() {
        API.create("private-fo", 1, 0, Map.of());
        API.put("/fo-lead", json("{'mappings': {'_source': {'excludes': ['secret']}}}"))
                .ok();

        STANDBY.follow("fo-copy", "private-fo", Map.of()).refused(404, "index_not_found_exception");
        STANDBY.follow("fo-copy", "fo-lead", Map.of()).refused(404, "index_not_found_exception");
    }
}
