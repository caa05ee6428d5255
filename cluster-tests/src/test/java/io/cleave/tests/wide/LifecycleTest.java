package io.cleave.tests.wide;

import static io.cleave.tests.wide.Requests.PATIENCE;
import static io.cleave.tests.wide.Requests.json;
import static io.cleave.tests.wide.Requests.texts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Cluster;
import io.cleave.tests.harness.LocalCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Log lines from a real shipper, from a hot collection to their deletion. */
class LifecycleTest {
    private static final String STREAM = "lc-web";
    private static final String POLICY = """
            {policy: {phases: {
              hot: {actions: {rollover: {max_docs: 100}}},
              warm: {min_age: '1s', actions: {shrink: {number_of_shards: 1}}},
              cold: {min_age: '2s', actions: {allocate: {require: {tier: 'cold'}}, forcemerge: {max_num_segments: 1}}},
              delete: {min_age: '%s', actions: {delete: {}}}}}}""";

    private final LocalCluster cluster = Tiered.cluster();
    private final Api node = cluster.node(Tiered.COORDINATOR);

    private static List<String> lines(int from, int to) {
        return IntStream.range(from, to)
                .mapToObj("192.0.2.7 - - [03/Feb/2026:04:05:06 +0000] \"GET /page/%d HTTP/1.1\" 200 512"::formatted)
                .toList();
    }

    private List<String> nodesOf(String collection) {
        return texts(
                node.get("/_cat/shards/%s?format=json".formatted(collection)).ok(), "/node");
    }

    private JsonNode explain(String collection) {
        return node.get("/%s/_ilm/explain".formatted(collection))
                .ok()
                .get("indices")
                .get(collection);
    }

    private void awaitShipped(Rsyslog shipper, int count) {
        await().atMost(PATIENCE).until(() -> {
            assertThat(shipper.complaints()).isEmpty();
            return node.count(STREAM) == count;
        });
    }

    @Test
    void shippedLinesGoThroughRolloverMergeAndTheColdTierToDeletion(@TempDir Path folder) throws IOException {
        node.put("/_ilm/policy/lc-short", json(POLICY.formatted("1d"))).ok();
        node.put("/_ingest/pipeline/lc-access", json("""
                {processors: [{grok: {field: 'message', patterns: ['%{COMMONAPACHELOG}']}},
                  {date: {field: 'timestamp', formats: ['dd/MMM/yyyy:HH:mm:ss Z']}}, {remove: {field: 'timestamp'}}]}""")).ok();
        node.put("/_index_template/lc-web", json("""
                {index_patterns: 'lc-web', data_stream: {}, template: {settings: {number_of_shards: 3, number_of_replicas: 0,
                  'lifecycle.name': 'lc-short', 'routing.allocation.require.tier': 'hot'}}}""")).ok();
        node.put("/_data_stream/" + STREAM, null).ok();
        String first = node.get("/_data_stream/" + STREAM)
                .ok()
                .at("/data_streams/0/indices/0/index_name")
                .asString();

        try (Rsyslog shipper = new Rsyslog(folder, node, STREAM, "lc-access")) {
            shipper.log(lines(0, 99));
            awaitShipped(shipper, 99);
            assertThat(nodesOf(first)).containsExactly("node-1", "node-1", "node-1");
            await().atMost(PATIENCE)
                    .until(() -> explain(first).get("step").asString().equals("check-rollover-ready"));

            shipper.log(lines(99, 100));
            awaitShipped(shipper, 100);
            await().atMost(PATIENCE)
                    .until(() -> explain(first).get("phase").asString().matches("warm|cold"));
            shipper.log(lines(100, 110));
            awaitShipped(shipper, 110);
            cluster.kill(Cluster.CONTROL_PLANE);
            try {
                shipper.log(lines(110, 130));
                awaitShipped(shipper, 130);
            } finally {
                cluster.up();
            }
        }

        await().atMost(PATIENCE).until(() -> {
            assertThat(node.count(first)).isEqualTo(100);
            JsonNode state = explain(first);
            return state.get("phase").asString().equals("cold")
                    && state.get("action").asString().equals("complete");
        });
        assertThat(nodesOf(first)).containsExactly("node-2");
        JsonNode hit =
                node.get("/%s/_search?q=request:42".formatted(STREAM)).ok().at("/hits/hits/0");
        assertThat(hit.get("_index").asString()).isEqualTo(first);
        assertThat(hit.at("/_source/@timestamp").asString()).isEqualTo("2026-02-03T04:05:06.000Z");
        String id = node.get("/%s/_settings".formatted(first))
                .ok()
                .findValue("uuid")
                .asString();
        await().atMost(PATIENCE)
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(segmentsOn("node-2", id)).isEqualTo(1));

        node.put("/%s/_doc/late".formatted(first), json("{'@timestamp': 1}")).ok();
        assertThat(node.count(first)).isEqualTo(101);

        node.put("/_ilm/policy/lc-short", json(POLICY.formatted("3s"))).ok();
        await().atMost(PATIENCE).until(() -> node.get("/" + first).status() == 404);
        assertThat(node.count(STREAM)).isEqualTo(30);
        List<JsonNode> operations = cluster.rebalance("action=OPERATIONS")
                .ok()
                .get("operations")
                .valueStream()
                .filter(operation -> operation.toString().contains(first))
                .toList();
        assertThat(operations.reversed().stream()
                        .map(operation -> operation.get("kind").asString() + " "
                                + operation.get("state").asString()))
                .containsExactly(
                        "ROLLOVER completed",
                        "AUTO_SHARD completed",
                        "MOVEREPLICA completed",
                        "FORCE_MERGE completed",
                        "DELETE completed");
    }

    private long segmentsOn(String process, String collectionId) throws IOException {
        try (Stream<Path> files = Files.walk(cluster.dir().resolve(process).resolve("cores"))) {
            return files.map(Path::toString)
                    .filter(file -> file.contains(collectionId) && file.endsWith(".si"))
                    .count();
        }
    }

    @Test
    void aPolicyRollsAnAliasOverByAgeOnceItsFaultIsMended() {
        node.put("/_ilm/policy/lc-aged", json("{policy: {phases: {hot: {actions: {rollover: {max_age: '1s'}}}}}}"))
                .ok();
        node.put(
                        "/lc-aged-000001",
                        json("{settings: {'lifecycle.name': 'lc-aged'}, aliases: {'lc-aged': {is_write_index: true}}}"))
                .ok();
        node.post("/lc-aged/_doc?refresh=true", Map.of("n", 1)).ok();
        await().atMost(PATIENCE)
                .until(() -> explain("lc-aged-000001").get("step").asString().equals("ERROR"));
        assertThat(explain("lc-aged-000001").at("/step_info/reason").asString())
                .contains("index.lifecycle.rollover_alias");
        node.delete("/_ilm/policy/lc-aged").refused(400, "illegal_argument_exception");

        node.put("/lc-aged-000001/_settings", Map.of("lifecycle.rollover_alias", "lc-aged"))
                .ok();
        node.post("/lc-aged-000001/_ilm/retry", null).ok();
        await().atMost(PATIENCE).until(() -> node.get("/lc-aged-000002").status() == 200);
        node.post("/lc-aged/_ilm/remove", null).ok();
        assertThat(explain("lc-aged-000001").get("managed").asBoolean()).isFalse();
        node.delete("/_ilm/policy/lc-aged").ok();
    }
}
