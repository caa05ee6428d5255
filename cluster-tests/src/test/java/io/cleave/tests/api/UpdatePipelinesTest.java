package io.cleave.tests.api;

import static io.cleave.tests.wide.Requests.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.LocalCluster;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class UpdatePipelinesTest {
    private static final Api NODE = LocalCluster.shared().node(1);

    @BeforeAll
    static void define() {
        Map.of(
                        "no-card", "{remove: {field: 'card', ignore_missing: true}}",
                        "stamp", "{set: {field: 'stamped', value: true}}",
                        "refuse", "{remove: {field: 'absent'}}",
                        "apache", "{date: {field: 'at', target_field: 'at', formats: ['dd/MMM/YYYY:HH:mm:ss Z']}}")
                .forEach((id, processor) -> NODE.put(
                                "/_ingest/pipeline/" + id, json("{processors: [%s]}".formatted(processor)))
                        .ok());
        NODE.put("/payments", json("""
                {settings: {number_of_shards: 1, default_pipeline: 'no-card', final_pipeline: 'stamp'}, aliases: {paying: {}}}""")).ok();
    }

    private static JsonNode source(String id) {
        return NODE.get("/payments/_source/" + id).ok();
    }

    private static JsonNode bulk(String action, String body) {
        return NODE.post("/paying/_bulk", json("{update: %s}".formatted(action)) + "\n" + json(body) + "\n")
                .ok()
                .at("/items/0/update");
    }

    @Test
    void anUpsertGoesThroughBothPipelines() {
        NODE.post("/payments/_update/a", json("{doc: {}, upsert: {n: 1, card: '4111'}}"))
                .ok();
        NODE.post("/paying/_update/b", json("{doc: {n: 1, card: '4111'}, doc_as_upsert: true}"))
                .ok();
        bulk("{_id: 'c'}", "{doc: {}, upsert: {n: 1, card: '4111'}}");
        bulk("{_id: 'd'}", "{doc: {n: 0, card: '4111'}, doc_as_upsert: true}");
        bulk("{_id: 'd'}", "{doc: {n: 1, card: '4222'}, doc_as_upsert: true}");

        assertThat(Stream.of("a", "b", "c", "d").map(UpdatePipelinesTest::source))
                .containsOnly(json("{n: 1, stamped: true}"));
    }

    @Test
    void aSingleUpdatePipesTheMergedDocument() {
        NODE.put("/payments/_doc/e", json("{n: 0}")).ok();
        NODE.post("/payments/_update/e", json("{doc: {n: 1, card: '4111'}}")).ok();

        assertThat(source("e")).isEqualTo(json("{n: 1, stamped: true}"));
    }

    @Test
    void aNamedPipelineFailsOnlyAnUpsertThatIsUsed() {
        NODE.put("/payments/_doc/f", json("{n: 0}")).ok();

        assertThat(bulk("{_id: 'f', pipeline: 'refuse'}", "{doc: {n: 1}, upsert: {}}")
                        .get("status")
                        .asInt())
                .isEqualTo(200);
        assertThat(bulk("{_id: 'g', pipeline: 'refuse'}", "{doc: {n: 1}, upsert: {}}")
                        .get("status")
                        .asInt())
                .isEqualTo(400);
        assertThat(NODE.get("/payments/_doc/g").status()).isEqualTo(404);
    }

    @Test
    void theDateProcessorKeepsAYearThatIsWrittenInCapitals() {
        NODE.put("/payments/_doc/h?pipeline=apache", json("{at: '15/Mar/2024:10:00:00 +0000'}"))
                .ok();

        assertThat(source("h").get("at").asString()).isEqualTo("2024-03-15T10:00:00.000Z");
    }
}
