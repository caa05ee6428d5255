package io.cleave.tests.console;

import static org.assertj.core.api.Assertions.assertThat;

import org.awaitility.Awaitility;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** One node is drained, and another dies. */
abstract class Trouble extends Chapter {

    Trouble(Site site) {
        super(site);
    }

    @Test
    @Order(1)
    void drainsANode() {
        browser.open("/nodes")
                .pressInRow("node-3", "Drain")
                .shoot("busy-drain")
                .press("Run")
                .awaitText("#state", "completed");

        assertThat(api.get("/_cat/shards").text()).doesNotContain("node-3");
        browser.open("/nodes").awaitText("#node-node-3", "drained");
        tour("busy");
    }

    @Test
    @Order(2)
    void showsWhatIsWrongAsItHappens() {
        browser.open("/");
        cluster.kill("node-2");

        browser.awaitText("h1", "Red").awaitText(".reasons", "node-2 is down");
        assertThat(browser.texts(".grid tbody th > :first-child")).startsWith("scratch");
        tour("unhealthy");
        browser.open("/search?index=scratch").awaitText("[role=alert]", "no copy that can serve");
        browser.open("/collections/show?name=logs")
                .shoot("unhealthy-collection")
                .press("Shard 0")
                .awaitText("table", "drained_node")
                .shoot("unhealthy-explain");
        browser.open("/nodes").pressInRow("node-3", "Put back").awaitText("#node-node-3", "live");
        browser.pressInRow("node-2", "Remove").confirm().find("[role=alert]");
        browser.open("/remotes").pressInRow("self", "Remove").confirm().awaitText("#list", "There are none");
        Awaitility.await()
                .untilAsserted(
                        () -> assertThat(site.leader.get("/actuator/prometheus").text())
                                .containsPattern("cleave_failovers_total [1-9]")
                                .containsPattern("cleave_shards_unavailable [1-9]")
                                .contains("cleave_operations_ended_seconds_count{state=\"cancelled\"} 1"));
    }
}
