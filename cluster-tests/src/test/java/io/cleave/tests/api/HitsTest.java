package io.cleave.tests.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.tests.harness.Answer;
import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.LocalCluster;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Hits of nested documents, and collections whose source is disabled. */
class HitsTest {
    private final Api node = LocalCluster.shared().node(2);

    private Answer send(String method, String path, String singleQuoted) {
        return node.send(method, path, singleQuoted.replace('\'', '"'));
    }

    private static String text(JsonNode json) {
        return json.toString().replace('"', '\'');
    }

    @Test
    void aNestedHitSaysWhereItIsAndShowsItsOwnSource() {
        send(
                        "PUT",
                        "/orders",
                        "{'mappings': {'properties': {'lines': {'type': 'nested', 'properties': {'box.parts': {'type': 'nested'}}}}}}")
                .ok();
        send("PUT", "/orders/_doc/1?refresh", """
                {'lines': [{'item': 'red chair', 'box': {'parts': [{'n': 1}, {'n': 2}]}}, null,
                           {'item': 'blue desk', 'box.parts': [{'n': 3}, {'n': 4, 'spare': true}]}]}""").ok();

        JsonNode line = send("POST", "/orders/_search", """
                {'query': {'nested': {'path': 'lines', 'inner_hits': {'_source': 'lines.item'},
                  'query': {'nested': {'path': 'lines.box.parts', 'inner_hits': {'name': 'part'}, 'query': {'term': {'lines.box.parts.n': 4}}}}}}}""").ok().at("/hits/hits/0/inner_hits/lines/hits/hits/0");
        assertThat(text(line.path("_source"))).isEqualTo("{'item':'blue desk'}");
        JsonNode part = line.at("/inner_hits/part/hits/hits/0");
        assertThat(text(part.path("_nested")))
                .isEqualTo("{'field':'lines','offset':1,'_nested':{'field':'box.parts','offset':1}}");
        assertThat(text(part.path("_source"))).isEqualTo("{'n':4,'spare':true}");

        JsonNode top = send("POST", "/orders/_search", """
                {'aggs': {'a': {'nested': {'path': 'lines.box.parts'}, 'aggs': {'b': {'top_hits': {'size': 2, 'sort': {'lines.box.parts.n': 'desc'}}}}}}}""").ok().at("/aggregations/a/b/hits");
        assertThat(top.findValuesAsString("n")).containsExactly("4", "3");
        assertThat(send("POST", "/orders/_search", "{'sort': 'lines.item.keyword'}")
                        .refused(400, "illegal_argument_exception"))
                .contains("[nested]");
        node.delete("/orders").ok();
    }

    @Test
    void aDisabledSourceIsNeverShownAndWhatNeedsItIsRefused() {
        send(
                        "PUT",
                        "/sourceless",
                        "{'mappings': {'_source': {'enabled': false}, 'properties': {'kept': {'type': 'text', 'store': true}}}}")
                .ok();
        send("PUT", "/sourceless/_doc/1?refresh", "{'kept': 'shown', 'other': 'hidden'}")
                .ok();

        assertThat(send(
                                "POST",
                                "/sourceless/_search?q=hidden+shown",
                                "{'stored_fields': ['*', '_source'], 'highlight': {'fields': {'*': {}}}}")
                        .text())
                .contains("<em>shown</em>")
                .doesNotContain("hidden");
        assertThat(node.get("/sourceless/_doc/1").ok().propertyNames())
                .contains("found")
                .doesNotContain("_source");
        assertThat(node.get("/sourceless/_source/1").status()).isEqualTo(404);
        send("POST", "/sourceless/_update/1", "{'doc': {'a': 1}}").refused(400, "document_source_missing_exception");
        for (Answer answer : List.of(
                send("POST", "/sourceless/_search", "{'fields': ['other']}"),
                send("POST", "/sourceless/_search", "{'_source': ['other']}"),
                send("POST", "/sourceless/_update_by_query", ""),
                send("POST", "/_reindex", "{'source': {'index': 'sourceless'}, 'dest': {'index': 'sourceless-copy'}}"),
                send("PUT", "/sourceless/_mapping", "{'_source': {'enabled': true}}"))) {
            assertThat(answer.refused(400, "illegal_argument_exception")).contains("_source");
        }
        assertThat(send("POST", "/sourceless/_delete_by_query?q=hidden", "")
                        .ok()
                        .path("deleted")
                        .asInt())
                .isOne();
        node.delete("/sourceless").ok();
    }
}
