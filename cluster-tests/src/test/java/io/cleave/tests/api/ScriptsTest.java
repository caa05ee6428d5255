package io.cleave.tests.api;

import static io.cleave.tests.wide.Requests.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.LocalCluster;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Scripts and sets of synonyms, which are stored through one node and used through another. */
class ScriptsTest {
    private static final String ILLEGAL = "illegal_argument_exception";

    private final Api node = LocalCluster.shared().node(1);
    private final Api other = LocalCluster.shared().node(2);

    private String update(String id, String body) {
        return other.post("/scripted/_update/" + id, json(body))
                .ok()
                .required("result")
                .asString();
    }

    @Test
    void aScriptUpdatesCreatesDeletesOrLeavesADocument() {
        node.create("scripted", 3, 1, Map.of("n", "long"));
        node.put(
                        "/_scripts/add",
                        json(
                                "{script: {lang: 'painless', source: 'ctx._source.n = (ctx._source.n ?: 0) + params.by'}}"))
                .ok();
        String add = "{script: {id: 'add', params: {by: 1}}, scripted_upsert: true, upsert: {}}";
        IntStream.range(0, 12)
                .mapToObj(_ -> other.sendAsync("POST", "/scripted/_update/a?retry_on_conflict=50", json(add)))
                .toList()
                .forEach(answer -> answer.join().ok());
        assertThat(node.get("/scripted/_source/a").ok()).isEqualTo(json("{n: 12}"));

        assertThat(update("b", "{script: \"ctx.op = 'none'\", scripted_upsert: true, upsert: {}}"))
                .isEqualTo("noop");
        assertThat(update("b", "{script: 'ctx._source.n++', upsert: {n: 5}}")).isEqualTo("created");
        assertThat(update("b", "{script: \"ctx.op = 'noop'\"}")).isEqualTo("noop");
        other.post("/scripted/_update/b", json("{script: \"ctx._id = 'c'\"}")).refused(400, ILLEGAL);
        other.post("/scripted/_update/b", json("{script: 'while (true) { ctx._source.n++ }'}"))
                .refused(400, "script_exception");
        assertThat(node.get("/scripted/_source/b").ok()).isEqualTo(json("{n: 5}"));
        assertThat(update("b", "{script: \"ctx.op = 'delete'\"}")).isEqualTo("deleted");

        node.delete("/_scripts/add").ok();
        other.post("/scripted/_update/a", json(add)).refused(404, "resource_not_found_exception");
        node.delete("/scripted").ok();
    }

    @Test
    void tasksAndSearchesRunScripts() {
        node.create("tasked", 2, 0, Map.of("n", "long"));
        node.post(
                        "/tasked/_bulk?refresh=true",
                        IntStream.range(0, 9)
                                .mapToObj("{\"index\":{}}\n{\"n\":%d}\n"::formatted)
                                .collect(Collectors.joining()))
                .ok();
        JsonNode updated = other.post(
                        "/tasked/_update_by_query?refresh=true",
                        json(
                                "{script: \"ctx.op = ['index', 'noop', 'delete'][ctx._source.n % 3]; ctx._source.n += 100\"}"))
                .ok();
        assertThat(Stream.of("updated", "noops", "deleted")
                        .map(count -> updated.required(count).asInt()))
                .containsExactly(3, 3, 3);
        other.post(
                        "/_reindex",
                        json(
                                "{source: {index: 'tasked'}, dest: {index: 'tasked-low'}, script: \"if (ctx._source.n >= 100) { ctx._index = 'tasked-high'; ctx._id = 'n' + ctx._source.n }\"}"))
                .ok();
        assertThat(node.count("tasked-low")).isEqualTo(3);
        node.get("/tasked-high/_doc/n103").ok();

        node.put("/_scripts/above", json("{script: {lang: 'painless', source: 'doc.n.value > params.least'}}"))
                .ok();
        assertThat(other.post(
                                "/tasked/_count",
                                json("{query: {script: {script: {id: 'above', params: {least: 100}}}}}"))
                        .ok()
                        .required("count")
                        .asInt())
                .isEqualTo(2);
        node.delete("/_scripts/above").ok();
        node.delete("/tasked,tasked-low,tasked-high").ok();
    }

    @Test
    void aPipelineDropsOrReroutes() {
        node.put(
                        "/_ingest/pipeline/sorts",
                        json(
                                "{processors: [{drop: {if: 'ctx.n == 0'}}, {reroute: {destination: 'sorted-big', if: 'ctx.n > 1'}}, {set: {field: 'by', value: 'first'}}]}"))
                .ok();
        node.put(
                        "/_ingest/pipeline/marks",
                        json(
                                "{processors: [{set: {field: 'by', value: 'second'}}, {reroute: {destination: 'sorted', if: 'ctx.n > 2'}}]}"))
                .ok();
        node.put("/sorted", json("{settings: {default_pipeline: 'sorts'}}")).ok();
        node.put("/sorted-big", json("{settings: {default_pipeline: 'marks'}}")).ok();
        JsonNode items = other.post(
                        "/sorted/_bulk",
                        IntStream.range(0, 4)
                                .mapToObj(n -> "{\"index\":{\"_id\":%d}}\n{\"n\":%d}\n".formatted(n, n))
                                .collect(Collectors.joining()))
                .ok()
                .required("items");
        assertThat(items.findValuesAsString("result")).containsExactly("noop", "created", "created");
        assertThat(items.at("/3/index/error/reason").asString()).contains("cycle");
        assertThat(node.get("/sorted/_source/1").ok().required("by").asString()).isEqualTo("first");
        assertThat(node.get("/sorted-big/_source/2").ok().required("by").asString())
                .isEqualTo("second");
        node.delete("/sorted,sorted-big").ok();
        node.delete("/_ingest/pipeline/sorts,marks").ok();
    }

    private List<Integer> matchesOnEachNode(String word) {
        return Stream.of(1, 2, 3)
                .map(number -> LocalCluster.shared()
                        .node(number)
                        .get("/alike/_count?q=title:" + word)
                        .ok()
                        .required("count")
                        .asInt())
                .distinct()
                .toList();
    }

    @Test
    void everyNodeHasNewSynonymsWhenTheCallReturns() {
        node.create("alike", 3, 1, Map.of("title", "text"));
        node.post("/alike/_bulk?refresh=true", "{\"index\":{}}\n{\"title\":\"television\"}\n".repeat(20))
                .ok();
        JsonNode analysis = json(
                "{analysis: {filter: {same: {type: 'synonym_graph', synonyms_set: 'alike', updateable: true}}, analyzer: {wide: {filter: ['lowercase', 'same']}}}}");
        node.put("/alike/_settings", analysis).refused(404, "resource_not_found_exception");
        node.put("/_synonyms/alike", json("{synonyms_set: []}")).ok();
        node.put("/alike/_settings", analysis).ok();
        node.put("/alike/_mapping", json("{properties: {title: {type: 'text', search_analyzer: 'wide'}}}"))
                .ok();
        for (int round = 0; round < 10; round++) {
            node.put("/_synonyms/alike/rule", Map.of("synonyms", "tv%d => television".formatted(round)))
                    .ok();
            assertThat(matchesOnEachNode("tv" + round)).containsExactly(20);
            assertThat(matchesOnEachNode("tv" + (round - 1))).containsExactly(0);
        }
        assertThat(node.put("/alike/_settings", json("{analysis: {analyzer: {default: {type: 'english'}}}}"))
                        .refused(400, ILLEGAL))
                .contains("_remap");
        assertThat(node.delete("/_synonyms/alike").refused(400, ILLEGAL)).contains("is used");
        node.delete("/alike").ok();
        node.delete("/_synonyms/alike").ok();
    }
}
