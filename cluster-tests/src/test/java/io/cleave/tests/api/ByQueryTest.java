package io.cleave.tests.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.LocalCluster;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class ByQueryTest {
    private static final int DOCUMENTS = 250;

    private final Api one = LocalCluster.shared().node(1);
    private final Api two = LocalCluster.shared().node(2);

    /** Documents whose field n counts from 0, of which every other has a routing of its own. */
    private void fill(String collection) {
        one.put("/" + collection, """
                {"settings":{"number_of_shards":3,"refresh_interval":-1},
                 "mappings":{"dynamic":false,"properties":{"n":{"type":"integer"}}}}""").ok();
        String lines = IntStream.range(0, DOCUMENTS)
                .mapToObj(n -> "{\"index\":{\"_id\":\"%d\"%s}}\n{\"n\":%d,\"tag\":\"t\"}\n"
                        .formatted(n, n % 2 == 0 ? "" : ",\"routing\":\"r\"", n))
                .collect(Collectors.joining());
        assertThat(one.post("/%s/_bulk?refresh".formatted(collection), lines)
                        .ok()
                        .at("/errors")
                        .asBoolean())
                .isFalse();
    }

    private static Object term(String field, Object value) {
        return Map.of("query", Map.of("term", Map.of(field, value)));
    }

    @Test
    void deletesOnlyWhatHasNotChangedSinceTheQuerySawIt() {
        fill("query-delete");
        one.put("/query-delete/_doc/0", "{\"n\":1000}").ok();
        String below100 = "{\"query\":{\"range\":{\"n\":{\"lt\":100}}}}";

        assertThat(two.post("/query-delete/_delete_by_query?q=n:0", null).status())
                .isEqualTo(409);
        JsonNode answer = two.post("/query-delete/_delete_by_query?conflicts=proceed&scroll_size=30", below100)
                .ok();

        assertThat(answer.at("/deleted").asInt()).isEqualTo(99);
        assertThat(answer.at("/version_conflicts").asInt()).isEqualTo(1);
        assertThat(one.count("query-delete")).isEqualTo(DOCUMENTS - 99);
    }

    @Test
    void slicesShareTheMatches() {
        fill("query-slices");
        assertThat(IntStream.range(0, 2)
                        .map(id -> two.post(
                                        "/query-slices/_delete_by_query?q=*:*&refresh",
                                        Map.of("slice", Map.of("id", id, "max", 2)))
                                .ok()
                                .required("deleted")
                                .asInt()))
                .allMatch(deleted -> deleted > 0);
        assertThat(one.count("query-slices")).isZero();
        one.delete("/query-slices").ok();
    }

    @Test
    void anUpdatePicksUpANewField() {
        fill("query-update");
        one.put("/query-update/_mapping", "{\"properties\":{\"tag\":{\"type\":\"keyword\"}}}")
                .ok();

        assertThat(two.post("/query-update/_update_by_query?refresh&max_docs=70&scroll_size=30", null)
                        .ok()
                        .at("/updated")
                        .asInt())
                .isEqualTo(70);
        assertThat(one.post("/query-update/_count", term("tag", "t"))
                        .ok()
                        .at("/count")
                        .asInt())
                .isEqualTo(70);
    }

    @Test
    void aReindexIsFollowedThroughAnotherNode() {
        fill("query-source");
        String task = one.post("/_reindex?wait_for_completion=false", """
                {"source":{"index":"query-source","_source":["n"],"size":100},"dest":{"index":"query-copy"}}""")
                .ok()
                .at("/task")
                .asString();

        assertThat(two.get("/_tasks/%s?wait_for_completion=true".formatted(task))
                        .ok()
                        .at("/response/created")
                        .asInt())
                .isEqualTo(DOCUMENTS);
        assertThat(two.get("/query-copy/_source/7?routing=r").text()).isEqualTo("{\"n\":7}");
    }

    @Test
    void aCancelledTaskStopsBetweenBatches() {
        fill("query-cancel");
        String task = one.post(
                        "/query-cancel/_delete_by_query?wait_for_completion=false&scroll_size=10&requests_per_second=0.1",
                        "{\"query\":{\"match_all\":{}}}")
                .ok()
                .at("/task")
                .asString();
        await().until(() ->
                two.get("/_tasks/" + task).ok().at("/task/status/deleted").asInt() == 10);
        assertThat(two.get("/_tasks?actions=*byquery")
                        .ok()
                        .at("/nodes/node-1/tasks")
                        .has(task))
                .isTrue();

        two.post("/_tasks/%s/_cancel?wait_for_completion=true".formatted(task), null)
                .ok();

        assertThat(two.get("/_tasks/" + task).ok().at("/response/canceled").asString())
                .isEqualTo("by user request");
        assertThat(one.count("query-cancel")).isEqualTo(DOCUMENTS - 10);
    }

    @Test
    void aQueryFindsDocumentsByTheirRouting() {
        fill("query-routing");

        Map.of(
                        "_routing:r",
                        DOCUMENTS / 2,
                        "_routing:*",
                        DOCUMENTS / 2,
                        "_routing:r*",
                        DOCUMENTS / 2,
                        "_routing:0",
                        0,
                        "_id:24?",
                        10)
                .forEach((query, count) -> assertThat(one.get("/query-routing/_count?q=" + query)
                                .ok()
                                .get("count")
                                .asInt())
                        .as(query)
                        .isEqualTo(count));
    }

    @Test
    void aLongWildcardValueIsFoundAfterAReshard() {
        one.create("query-traces", 1, 1, Map.of("trace", "wildcard"));
        one.put("/query-traces/_doc/1", Map.of("trace", "at x.y(Z.java)\n".repeat(3000) + "disk full"))
                .ok();
        LocalCluster.shared().reshard("query-traces", 2);
        one.count("query-traces");

        assertThat(two.post(
                                "/query-traces/_delete_by_query",
                                Map.of("query", Map.of("wildcard", Map.of("trace", "*disk full"))))
                        .ok()
                        .get("deleted")
                        .asInt())
                .isOne();
    }
}
