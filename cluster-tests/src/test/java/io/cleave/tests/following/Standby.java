package io.cleave.tests.following;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.tests.harness.Answer;
import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Layouts;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** One cluster as the follower of another, which may be itself. */
record Standby(Api leader, Api follower) {
    static final String REMOTE = "site";

    void connect(String user, String password) {
        follower.put(
                        "/_cluster/settings",
                        Map.of(
                                "persistent",
                                Map.of(
                                        "cluster.remote.site.seeds",
                                        List.of(leader.address().getAuthority()),
                                        "cluster.remote.site.credentials",
                                        user + ":" + password)))
                .ok();
    }

    void disconnect() {
        follower.put("/_cluster/settings", "{\"persistent\": {\"cluster.remote.site.*\": null}}")
                .ok();
    }

    Answer follow(String name, String leaderName, Map<String, Object> settings) {
        return follower.put(
                "/%s/_ccr/follow".formatted(name),
                Map.of("remote_cluster", REMOTE, "leader_index", leaderName, "settings", settings));
    }

    JsonNode stats(String name) {
        return follower.get("/%s/_ccr/stats".formatted(name)).ok().at("/indices/0");
    }

    /** Waits as the runbook says: until the lag is less than the time since the last write. */
    JsonNode awaitCaughtUp(String name) {
        long start = System.currentTimeMillis();
        AtomicLong asked = new AtomicLong();
        return await().atMost(Layouts.PATIENCE)
                .until(
                        () -> {
                            asked.set(System.currentTimeMillis());
                            return stats(name);
                        },
                        stats -> !stats.has("failure")
                                && !stats.path("copying").asBoolean()
                                && stats.path("lag_millis").asLong() < asked.get() - start);
    }

    void assertEqual(String leaderName, String name) {
        assertThat(documents(follower, name)).isNotEmpty().isEqualTo(documents(leader, leaderName));
    }

    /** Every document with its numbers, by id and routing. */
    private static Map<String, JsonNode> documents(Api api, String name) {
        api.post("/%s/_refresh".formatted(name), null).ok();
        Map<String, JsonNode> all = new HashMap<>();
        JsonNode page = api.post(
                        "/%s/_search?scroll=1m&size=5000&version&seq_no_primary_term&sort=_doc".formatted(name), null)
                .ok();
        while (!page.at("/hits/hits").isEmpty()) {
            for (JsonNode hit : page.at("/hits/hits")) {
                all.put(
                        hit.path("_id") + "/" + hit.path("_routing"),
                        ((ObjectNode) hit).remove(List.of("_index", "_score", "_ignored", "sort")));
            }
            page = api.post(
                            "/_search/scroll",
                            Map.of(
                                    "scroll",
                                    "1m",
                                    "scroll_id",
                                    page.path("_scroll_id").asString()))
                    .ok();
        }
        return all;
    }
}
