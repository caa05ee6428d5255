package io.cleave.tests.api;

import static io.cleave.tests.wide.Requests.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.LocalCluster;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** What admin tools and monitors read. */
class StatusTest {
    private static final Api NODE = LocalCluster.shared().node(1);

    @BeforeAll
    static void fill() {
        NODE.create("watched", 2, 1, Map.of());
        NODE.post("/watched/_bulk?refresh", "{\"index\":{}}\n{}\n".repeat(40)).ok();
    }

    @AfterAll
    static void delete() {
        NODE.delete("/watched").ok();
    }

    @Test
    void everyListedTableAnswers() {
        assertThat(NODE.get("/_cat").text().lines().filter(path -> !path.contains("{") && !path.endsWith("snapshots")))
                .contains("/_cat/segments", "/_cat/thread_pool")
                .allSatisfy(
                        path -> assertThat(NODE.get(path + "?format=json").ok().isArray())
                                .isTrue());
    }

    @Test
    void segmentsAndStatisticsAddUpToWhatWasWritten() {
        assertThat(NODE.get("/_cat/segments/watched?format=json")
                        .ok()
                        .valueStream()
                        .filter(row -> row.required("prirep").asString().equals("p"))
                        .mapToInt(row -> row.required("docs.count").asInt())
                        .sum())
                .isEqualTo(40);
        assertThat(NODE.get("/watched/_stats")
                        .ok()
                        .requiredAt("/_all/primaries/indexing/index_total")
                        .asInt())
                .isEqualTo(40);
        assertThat(NODE.get("/watched/_recovery").ok().findValuesAsString("stage"))
                .containsOnly("DONE")
                .hasSize(4);
    }

    @Test
    void theStateShowsWhereEachCopyIs() {
        JsonNode state =
                NODE.get("/_cluster/state/routing_table,metadata/watched").ok();
        assertThat(state.propertyNames()).doesNotContain("nodes");
        assertThat(state.requiredAt("/metadata/indices").propertyNames()).containsExactly("watched");
        assertThat(state.requiredAt("/routing_table/indices/watched/shards/1").findValuesAsString("node"))
                .doesNotHaveDuplicates()
                .hasSize(2);
    }

    @Test
    void eachNodeReportsOnItself() {
        assertThat(NODE.get("/_nodes/stats").ok().required("nodes"))
                .hasSize(3)
                .allMatch(node -> node.requiredAt("/jvm/mem/heap_used_in_bytes").asLong() > 0);
        assertThat(NODE.get("/_nodes/node-2/stats/os")
                        .ok()
                        .requiredAt("/nodes/node-2")
                        .propertyNames())
                .contains("os")
                .doesNotContain("jvm");
        assertThat(NODE.get("/_cluster/stats")
                        .ok()
                        .requiredAt("/nodes/count/total")
                        .asInt())
                .isEqualTo(3);
        assertThat(NODE.get("/_nodes/stats/discovery").refused(400, "illegal_argument_exception"))
                .contains("discovery");
    }

    @Test
    void aThrottledTaskIsListedAndCanBeLetGo() {
        String task = NODE.post(
                        "/_reindex?requests_per_second=0.001&wait_for_completion=false",
                        json("{source: {index: 'watched', size: 10}, dest: {index: 'watched-slowly'}}"))
                .ok()
                .required("task")
                .asString();
        Api other = LocalCluster.shared().node(2);
        assertThat(other.get("/_cat/tasks").text()).contains(task);

        other.post("/_reindex/%s/_rethrottle?requests_per_second=-1".formatted(task), null)
                .ok();
        assertThat(other.get("/_tasks/%s?wait_for_completion=true".formatted(task))
                        .ok()
                        .requiredAt("/response/created")
                        .asInt())
                .isEqualTo(40);
        NODE.delete("/watched-slowly").ok();
    }

    @Test
    void aTableLeavesOutAColumnThatItLacks() {
        assertThat(NODE.get("/_cat/indices/watched?h=index,memoryTotal").text()).isEqualTo("watched\n");
    }
}
