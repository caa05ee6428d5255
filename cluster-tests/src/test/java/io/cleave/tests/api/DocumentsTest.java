package io.cleave.tests.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.tests.harness.Answer;
import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.LocalCluster;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Each step goes through another node than the one before. */
class DocumentsTest {
    private final Api one = LocalCluster.shared().node(1);
    private final Api two = LocalCluster.shared().node(2);
    private final Api three = LocalCluster.shared().node(3);

    @Test
    void aDocumentComesBackAsItWasSent() {
        String source = "{\"title\" : \"Ünïcode 😀\", \"price\":1.10, \"code\":\"01234\"}";

        assertThat(one.put("/documents-plain/_doc/a%2Fb", source).status()).isEqualTo(201);
        assertThat(two.get("/documents-plain/_source/a%2Fb").text()).isEqualTo(source);
        assertThat(three.delete("/documents-plain/_doc/a%2Fb")
                        .ok()
                        .at("/_version")
                        .asInt())
                .isEqualTo(2);
        assertThat(one.send("HEAD", "/documents-plain/_doc/a%2Fb", null).status())
                .isEqualTo(404);
        assertThat(two.post("/documents-plain/_doc", source).ok().at("/_id").asString())
                .hasSize(20);
    }

    @Test
    void conditionalWritesGoAheadOnlyOnce() {
        JsonNode first = one.put("/documents-conditions/_create/1", "{}").ok();
        String unchanged = "/documents-conditions/_doc/1?if_seq_no=%s&if_primary_term=%s"
                .formatted(first.get("_seq_no"), first.get("_primary_term"));
        String external = "/documents-conditions/_doc/2?version=7&version_type=external";

        two.put("/documents-conditions/_doc/1?op_type=create", "{}").refused(409, "version_conflict_engine_exception");
        three.put(unchanged, "{}").ok();
        one.put(unchanged, "{}").refused(409, "version_conflict_engine_exception");
        assertThat(two.put(external, "{}").ok().at("/_version").asInt()).isEqualTo(7);
        three.put(external, "{}").refused(409, "version_conflict_engine_exception");
    }

    @Test
    void aRefusedRequestCreatesNothing() {
        assertThat(one.put("/documents-refused/_doc/1?refersh", "{}").refused(400, "illegal_argument_exception"))
                .contains("[refersh]");
        one.delete("/documents-refused/_doc/1").refused(404, "index_not_found_exception");
        one.get("/documents-refused").refused(404, "index_not_found_exception");
    }

    @Test
    void aBulkTakesEffectInOrderAndPastItsBadItems() {
        one.create("documents-bulk", 3, 1, Map.of("n", "integer"));
        JsonNode answer = two.post("/documents-bulk/_bulk", """
                {"index":{"_id":"1"}}
                {"n":1}
                {"update":{"_id":"1"}}
                {"doc":{"a":"x"}}
                {"index":{"_id":"2"}}
                {"n":"many"}
                {"index":{"_id":"3"}}
                {"n":
                {"index":{"_index":"Capital"}}
                {}
                {"update":{"_id":"1"}}
                {"doc":{"b":"y"}}
                {"update":{"_id":"4"}}
                {"doc":{"n":4},"doc_as_upsert":true}
                {"delete":{"_id":"4"}}
                {"update":{"_id":"4"}}
                {"doc":{"n":5}}
                """).ok();

        assertThat(answer.at("/errors").asBoolean()).isTrue();
        assertThat(answer.findValues("status"))
                .map(JsonNode::asInt)
                .containsExactly(201, 200, 400, 400, 400, 200, 201, 200, 404);
        assertThat(three.get("/documents-bulk/_source/1").text()).isEqualTo("{\"n\":1,\"a\":\"x\",\"b\":\"y\"}");
        assertThat(one.count("documents-bulk")).isEqualTo(1);
    }

    @Test
    void concurrentUpdatesThroughAllNodesLoseNothing() {
        int updates = 24;
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            List<CompletableFuture<Answer>> answers = IntStream.range(0, updates)
                    .mapToObj(number -> CompletableFuture.supplyAsync(
                            () -> LocalCluster.shared()
                                    .node(1 + number % 3)
                                    .post(
                                            "/documents-race/_update/1?retry_on_conflict=" + updates,
                                            Map.of("doc", Map.of("field" + number, number), "doc_as_upsert", true)),
                            threads))
                    .toList();
            answers.forEach(answer -> answer.join().ok());
        }
        JsonNode document = one.get("/documents-race/_doc/1").ok();

        assertThat(document.at("/_source").size()).isEqualTo(updates);
        assertThat(document.at("/_version").asInt()).isEqualTo(updates);
    }

    @Test
    void anAliasRoutesItsDocuments() {
        one.put("/documents-routed", """
                {"settings":{"number_of_shards":4},"mappings":{"_routing":{"required":true}},
                 "aliases":{"documents-tenant":{"routing":"t"}}}""").ok();

        two.put("/documents-routed/_doc/1", "{}").refused(400, "routing_missing_exception");
        two.put("/documents-tenant/_doc/1", "{}").ok();
        JsonNode docs = three.post("/documents-routed/_mget", """
                {"docs":[{"_id":"1","routing":"t"},{"_id":"1","routing":"u"},{"_id":"1"}]}""").ok().at("/docs");
        assertThat(docs.at("/0/_routing").asString()).isEqualTo("t");
        assertThat(docs.at("/1/found").asBoolean()).isFalse();
        assertThat(docs.at("/2/error/type").asString()).isEqualTo("routing_missing_exception");
    }

    @Test
    void manyGetsComeBackInOrderAndFailAlone() {
        List<String> collections = List.of("documents-many-a", "documents-many-b", "documents-many-none");
        for (String name : collections.subList(0, 2)) {
            one.put("/" + name, "{\"settings\":{\"number_of_shards\":4}}").ok();
            for (int id = 0; id < 20; id++) {
                one.put("/%s/_doc/%d".formatted(name, id), "{\"at\":\"%s %d\"}".formatted(name, id))
                        .ok();
            }
        }
        List<Map<String, String>> asked = IntStream.range(0, 100)
                .mapToObj(n -> Map.of("_index", collections.get(n % 3), "_id", Integer.toString(n * 7 % 23)))
                .toList();

        JsonNode docs = two.post("/_mget", Map.of("docs", asked)).ok().at("/docs");

        assertThat(docs).hasSize(asked.size());
        for (int n = 0; n < asked.size(); n++) {
            int id = n * 7 % 23;
            JsonNode doc = docs.get(n);
            assertThat(doc.at("/_id").asInt()).isEqualTo(id);
            if (n % 3 == 2) {
                assertThat(doc.at("/error/type").asString()).isEqualTo("index_not_found_exception");
            } else if (id < 20) {
                assertThat(doc.at("/_source/at").asString()).isEqualTo(collections.get(n % 3) + " " + id);
            } else {
                assertThat(doc.at("/found").booleanValue()).isFalse();
            }
        }
    }

    @Test
    void largeDocumentsThatFillSeveralAnswersAllComeBack() {
        one.put("/documents-large", "{\"settings\":{\"number_of_shards\":1},\"mappings\":{\"dynamic\":false}}")
                .ok();
        List<String> ids = List.of("a", "b", "c", "d", "e");
        ids.forEach(id -> one.put("/documents-large/_doc/" + id, Map.of("text", id.repeat(2 << 20)))
                .ok());

        JsonNode docs =
                two.post("/documents-large/_mget", Map.of("ids", ids)).ok().at("/docs");

        assertThat(docs.valueStream()
                        .map(doc -> doc.at("/_source/text").asString())
                        .map(text -> text.substring(0, 1) + text.length()))
                .containsExactlyElementsOf(
                        ids.stream().map(id -> id + (2 << 20)).toList());
        one.delete("/documents-large").ok();
    }
}
