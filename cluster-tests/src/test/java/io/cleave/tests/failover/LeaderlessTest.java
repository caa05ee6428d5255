package io.cleave.tests.failover;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.tests.harness.Answer;
import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.OnLocalCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Requests that need the control plane, sent while none leads. */
class LeaderlessTest extends OnLocalCluster {
    private static final String UNAVAILABLE = "control_plane_unavailable_exception";
    private static final String NEW_FIELD_THEN_OLD = """
            {"index":{"_id":"%1$s"}}
            {"field_%1$s":1}
            {"index":{"_id":"%1$s"}}
            {"title":"last"}
            """;

    @Test
    void theyWaitForALeaderWithinTheirTimeoutAndHoldUpNoOtherWrite() {
        Api api = cluster.node(1);
        api.create(NAME, 1, 1, Map.of("title", "keyword"));
        cluster.kill("control-plane-1");

        List<CompletableFuture<Answer>> waiting = new ArrayList<>(List.of(
                api.sendAsync("PUT", "/leaderless-created?master_timeout=4m", null),
                api.sendAsync("PUT", "/leaderless-written/_doc/1?timeout=4m", Map.of("n", 1)),
                api.sendAsync("PUT", "/books/_alias/leaderless?timeout=4m", null)));
        // More than may index at once.
        for (int id = 0; id <= Runtime.getRuntime().availableProcessors(); id++) {
            waiting.add(api.sendAsync("POST", "/books/_bulk?timeout=4m", NEW_FIELD_THEN_OLD.formatted(id)));
        }
        api.put("/leaderless-refused?master_timeout=200ms", null).refused(503, UNAVAILABLE);
        String failed = "cleave_write_items_total{outcome=\"failed\"}";
        assertThat(api.post("/books/_bulk?timeout=1s", NEW_FIELD_THEN_OLD.formatted("late"))
                        .ok()
                        .findValuesAsString("status"))
                .containsExactly("503", "201");
        api.put("/books/_doc/plain", Map.of("title", "plain")).ok();
        assertThat(waiting).noneMatch(CompletableFuture::isDone);
        assertThat(api.meter(failed)).isPositive();

        cluster.up();

        waiting.forEach(
                answer -> assertThat(answer.join().ok().findValue("error")).isNull());
        assertThat(api.get("/leaderless/_doc/0").ok().at("/_source/title").asString())
                .as("the writes of a bulk keep their order")
                .isEqualTo("last");
        assertThat(api.count("leaderless-written")).isEqualTo(1);
        api.delete("/leaderless-created,leaderless-written").ok();
    }
}
