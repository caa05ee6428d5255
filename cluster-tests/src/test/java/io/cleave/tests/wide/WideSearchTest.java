package io.cleave.tests.wide;

import static io.cleave.tests.wide.Requests.hits;
import static io.cleave.tests.wide.Requests.json;
import static io.cleave.tests.wide.Requests.load;
import static io.cleave.tests.wide.Requests.settings;
import static io.cleave.tests.wide.Requests.texts;
import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.LocalCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Twelve daily collections of three shards each, against one collection with all their documents. */
class WideSearchTest {
    private static final int DAYS = 12;
    private static Api node;

    @BeforeAll
    static void fill() {
        node = LocalCluster.shared().node(2);
        node.put("/_index_template/ws", json("""
                {index_patterns: 'ws-*', template: {settings: {number_of_shards: 3, number_of_replicas: 0},
                 mappings: {properties: {at: {type: 'date'}, user: {type: 'keyword'}, n: {type: 'long'}}}}}""")).ok();
        List<String> all = new ArrayList<>();
        for (int day = 1; day <= DAYS; day++) {
            List<String> documents = new ArrayList<>();
            for (int i = 0; i < 300; i++) {
                int n = all.size() + i;
                documents.add("{at: '2026-05-%02dT%02d:00:00Z', user: '%s', n: %d}"
                        .formatted(day, i % 24, i < 20 ? "often" + i % 4 : "once" + n, n));
            }
            load(node, "ws-day-%02d".formatted(day), documents);
            all.addAll(documents);
        }
        load(node, "ws-all", all);
    }

    @AfterAll
    static void clear() {
        IntStream.rangeClosed(1, DAYS)
                .forEach(day -> node.delete("/ws-day-%02d".formatted(day)).ok());
    }

    private static JsonNode search(String path, String body) {
        return node.post(path, json(body)).ok();
    }

    @Test
    void batchesChangeNoAnswerAndAreCounted() {
        String body = """
                {sort: {n: 'desc'}, from: 140, size: 20, aggs: {
                  users: {terms: {field: 'user', size: 4, shard_size: 5000}, aggs: {n: {stats: {field: 'n'}}}},
                  days: {date_histogram: {field: 'at', fixed_interval: '5d'}, aggs: {users: {cardinality: {field: 'user'}}}}}}""";
        JsonNode one = search("/ws-all/_search", body);
        JsonNode batched = search("/ws-day-*/_search?batched_reduce_size=2", body);
        assertThat(batched.get("aggregations")).isEqualTo(one.get("aggregations"));
        assertThat(hits(batched, "/_source/n")).isEqualTo(hits(one, "/_source/n"));
        assertThat(batched.get("num_reduce_phases").asInt()).isGreaterThanOrEqualTo(3 * DAYS / 2);
        assertThat(search("/ws-day-*/_search", body).has("num_reduce_phases")).isFalse();
    }

    @Test
    void bucketsThatAReductionDropsAreInTheErrorBoundAndTheOtherCount() {
        JsonNode users = search(
                        "/ws-day-*/_search?batched_reduce_size=2",
                        "{aggs: {u: {terms: {field: 'user', size: 4, shard_size: 400}}}}")
                .at("/aggregations/u");
        assertThat(texts(users.get("buckets"), "/doc_count")).containsExactly("60", "60", "60", "60");
        assertThat(users.get("sum_other_doc_count").asInt()).isEqualTo(280 * DAYS);
        assertThat(users.get("doc_count_error_upper_bound").asInt()).isPositive();
    }

    @Test
    void shardsOutsideATimeRangeAreSkippedUntilAWriteBringsThemIn() {
        String body =
                "{query: {bool: {filter: {range: {at: {gte: '2026-05-12'}}}}}, aggs: {last: {max: {field: 'n'}}}}";
        JsonNode answer = search("/ws-day-*/_search", body);
        assertThat(answer.get("_shards")).isEqualTo(json("{total: 36, successful: 36, skipped: 33, failed: 0}"));
        assertThat(answer.at("/hits/total/value").asInt()).isEqualTo(300);
        assertThat(hits(answer, "/_index")).hasSize(10).containsOnly("ws-day-12");

        node.put("/ws-day-01/_doc/late?refresh=true", json("{at: '2026-05-13', n: 9999}"))
                .ok();
        answer = search("/ws-day-*/_search", body);
        node.delete("/ws-day-01/_doc/late?refresh=true").ok();
        assertThat(answer.at("/_shards/skipped").asInt()).isEqualTo(32);
        assertThat(answer.at("/aggregations/last/value").asInt()).isEqualTo(9999);
    }

    @Test
    void skippingHidesNeitherEmptyBucketsNorAFaultyQuery() {
        String never = "{range: {at: {lt: '2020-01-01'}}}";
        JsonNode none =
                search("/ws-day-*/_search", "{query: %s, aggs: {u: {terms: {field: 'user'}}}}".formatted(never));
        assertThat(none.at("/_shards/skipped").asInt()).isEqualTo(36);
        assertThat(none.at("/aggregations/u/buckets").isArray()).isTrue();
        assertThat(search(
                                "/ws-day-*/_search",
                                "{query: %s, aggs: {u: {terms: {field: 'user', min_doc_count: 0}}}}".formatted(never))
                        .at("/aggregations/u/buckets"))
                .hasSize(10);
        node.post("/ws-day-*/_search", json("{query: {bool: {filter: [%s, {nonsense: {}}]}}}".formatted(never)))
                .refused(400, "parsing_exception");
    }

    @Test
    void aLimitOnShardsRefusesAWiderSearch() {
        settings(node, "{'action.search.shard_count.limit': 35}");
        try {
            assertThat(node.get("/ws-day-*/_search").refused(400, "illegal_argument_exception"))
                    .contains("36 shards", "limit of 35");
            node.get("/ws-day-0*/_search").ok();
        } finally {
            settings(node, "{'action.search.shard_count.limit': null}");
        }
    }
}
