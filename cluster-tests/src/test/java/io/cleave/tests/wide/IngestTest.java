package io.cleave.tests.wide;

import static io.cleave.tests.wide.Requests.hits;
import static io.cleave.tests.wide.Requests.json;
import static io.cleave.tests.wide.Requests.metric;
import static io.cleave.tests.wide.Requests.texts;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.tests.harness.Api;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Roles, pipelines and data streams, through a node that has no role and so passes all the work on. */
class IngestTest {
    private static final String ILLEGAL = "illegal_argument_exception";

    private final Api node = Tiered.cluster().node(Tiered.COORDINATOR);

    private void pipeline(String id, String processors) {
        node.put("/_ingest/pipeline/" + id, json("{processors: [%s]}".formatted(processors)))
                .ok();
    }

    private JsonNode bulk(String path, String... lines) {
        return node.post(path, Stream.of(lines).map(line -> json(line) + "\n").collect(Collectors.joining()))
                .ok()
                .get("items");
    }

    @Test
    void eachNodeHasItsRolesAndOnlyDataNodesHoldCores() {
        assertThat(node.get("/_cat/nodes?h=node.role,zone&s=name").text().split("\\s+"))
                .containsExactly("d", "a", "d", "basement", "i", "c", "-", "a");
        node.create("in-spread", 4, 0, Map.of());
        assertThat(texts(node.get("/_cat/shards/in-spread?format=json").ok(), "/node"))
                .containsOnly("node-1", "node-2");
    }

    @Test
    void theIngestNodeRunsTheDefaultOrTheNamedPipelineAndThenTheFinalOne() {
        pipeline(
                "in-parse",
                "{dissect: {field: 'line', pattern: '%{day} %{n}'}}, {convert: {field: 'n', type: 'long'}}");
        pipeline("in-daily", "{date_index_name: {field: 'line', date_rounding: 'd', index_name_prefix: 'in-logs-'}}");
        pipeline("in-stamp", "{set: {field: 'into', value: '{{_index}}'}}");
        node.put("/_index_template/in-logs", json("""
                {index_patterns: 'in-logs*', template: {settings: {default_pipeline: 'in-parse', final_pipeline: 'in-stamp'},
                 mappings: {date_detection: false}}}""")).ok();
        long before = metric(Tiered.cluster().node(Tiered.INGEST), "cleave_ingest_documents_total");

        JsonNode items = bulk(
                "/in-logs/_bulk?refresh=true",
                "{index: {_id: 'a'}}",
                "{line: 'monday 7'}",
                "{index: {_id: 'b'}}",
                "{line: 'monday seven'}",
                "{index: {_id: 'c', pipeline: 'in-daily'}}",
                "{line: '2026-02-03T04:05:06Z'}",
                "{index: {_id: 'd', pipeline: '_none'}}",
                "{line: 'raw'}",
                "{index: {_id: 'e', pipeline: 'in-missing'}}",
                "{}");

        assertThat(texts(items, "/index/status")).containsExactly("201", "400", "201", "201", "400");
        assertThat(items.at("/1/index/error/reason").asString()).isEqualTo("unable to convert [seven] to long");
        assertThat(node.get("/in-logs/_source/a").ok())
                .isEqualTo(json("{line: 'monday 7', day: 'monday', n: 7, into: 'in-logs'}"));
        assertThat(node.get("/in-logs/_source/d").ok()).isEqualTo(json("{line: 'raw', into: 'in-logs'}"));
        assertThat(node.get("/in-logs-2026-02-03/_source/c").ok().get("into").asString())
                .isEqualTo("in-logs-2026-02-03");
        assertThat(metric(Tiered.cluster().node(Tiered.INGEST), "cleave_ingest_documents_total"))
                .isEqualTo(before + 7);
        assertThat(node.delete("/_ingest/pipeline/in-parse").refused(400, ILLEGAL))
                .contains("in-logs");
    }

    @Test
    void aSimulationShowsEachStepAndWritesNothing() {
        JsonNode request = json("""
                {pipeline: {processors: [{lowercase: {field: 'a'}}, {rename: {field: 'b', target_field: 'c', tag: 'move'}}]},
                 docs: [{_index: 'in-never', _source: {a: 'X', b: 1}}, {_source: {a: 'Y'}}]}""");
        JsonNode docs = node.post("/_ingest/pipeline/_simulate", request).ok().get("docs");
        assertThat(docs.at("/0/doc/_source")).isEqualTo(json("{a: 'x', c: 1}"));
        assertThat(docs.at("/1/error/reason").asString()).isEqualTo("field [b] doesn't exist");
        JsonNode steps =
                node.post("/_ingest/pipeline/_simulate?verbose", request).ok().at("/docs/1/processor_results");
        assertThat(texts(steps, "/status")).containsExactly("success", "error");
        assertThat(node.get("/in-never").status()).isEqualTo(404);
    }

    @Test
    void aDataStreamOnlyAppendsAndRollsOverUnderItsName() {
        node.put("/_index_template/in-stream", json("{index_patterns: 'in-stream*', data_stream: {}}"))
                .ok();
        JsonNode items = bulk(
                "/in-stream/_bulk?refresh=true",
                "{create: {}}",
                "{'@timestamp': 1}",
                "{create: {}}",
                "{inner: {'@timestamp': 1}}",
                "{index: {_id: '1'}}",
                "{'@timestamp': 1}",
                "{delete: {_id: '1'}}");
        assertThat(items.findValuesAsString("status")).containsExactly("201", "400", "400", "400");
        node.post("/in-stream/_rollover", null).ok();
        node.post("/in-stream/_doc", json("{'@timestamp': 2}")).ok();

        JsonNode stream = node.get("/_data_stream/in-stream").ok().at("/data_streams/0");
        List<String> collections = texts(stream.get("indices"), "/index_name");
        assertThat(stream.get("generation").asInt()).isEqualTo(2);
        assertThat(node.count("in-str*")).isEqualTo(2);
        assertThat(hits(node.get("/in-stream/_search?sort=@timestamp").ok(), "/_index"))
                .isEqualTo(collections);
        assertThat(node.get("/_alias/in-stream").status()).isEqualTo(404);

        node.delete("/" + collections.getLast()).refused(400, ILLEGAL);
        node.put("/in-stream-2", null).refused(400, ILLEGAL);
        node.put("/%s/_alias/in-stream".formatted(collections.getFirst()), null)
                .refused(400, "invalid_alias_name_exception");
        node.delete("/%s/_alias/in-stream".formatted(collections.getFirst()))
                .refused(404, "aliases_not_found_exception");
        node.delete("/_index_template/in-stream").refused(400, ILLEGAL);
        node.delete("/_data_stream/in-stream").ok();
        assertThat(node.get("/" + collections.getFirst()).status()).isEqualTo(404);
        node.delete("/_index_template/in-stream").ok();
    }

    /** The requests are those in the source of libbeat, and of Logstash's output, in their order. */
    @Test
    void whatFilebeatAndLogstashAskAsTheyStartIsAnswered() {
        assertThat(node.get("/_license?human=false").ok().at("/license/status").asString())
                .isEqualTo("active");
        assertThat(node.get("/_xpack").ok().at("/features/ilm/enabled").asBoolean())
                .isTrue();
        assertThat(node.get("/_ilm/policy/in-beat").status()).isEqualTo(404);
        node.put(
                        "/_ilm/policy/in-beat",
                        json(
                                "{policy: {phases: {hot: {actions: {rollover: {max_age: '30d', max_primary_shard_size: '50gb'}}}}}}"))
                .ok();
        assertThat(node.send("HEAD", "/_index_template/in-beat", null).status()).isEqualTo(404);
        node.put(
                        "/_index_template/in-beat",
                        json(
                                "{index_patterns: ['in-beat'], data_stream: {}, priority: 150, template: {settings: {index: {lifecycle: {name: 'in-beat'}}}}}"))
                .ok();
        assertThat(node.get("/_data_stream/in-beat").status()).isEqualTo(404);
        node.put("/_data_stream/in-beat", null).ok();

        assertThat(node.send("HEAD", "/in-stash", null).status()).isEqualTo(404);
        String dated = URLEncoder.encode("<in-stash-{now/d}-000001>", UTF_8);
        String first = node.put("/" + dated, json("{aliases: {'in-stash': {is_write_index: true}}}"))
                .ok()
                .get("index")
                .asString();
        assertThat(first).matches("in-stash-\\d{4}\\.\\d\\d\\.\\d\\d-000001");
        assertThat(node.post("/in-stash/_rollover", null).ok().get("new_index").asString())
                .matches("in-stash-[\\d.]{10}-000002");
    }
}
