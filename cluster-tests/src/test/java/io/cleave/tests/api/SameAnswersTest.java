package io.cleave.tests.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.LocalCluster;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Seeded searches give the answers of one shard on seven, and while seven become three. */
class SameAnswersTest {
    private static final String ONE = "same-one";
    private static final String MANY = "same-many";
    private static final String COPYING = "indices.recovery.max_bytes_per_sec";
    private static final List<String> WORDS =
            List.of("ash birch cedar elm fir hazel larch maple oak pine rowan yew".split(" "));
    private static final Pattern HOLE = Pattern.compile("WORD|NUMBER");
    private static final List<String> QUERIES = List.of(
            "{'match': {'text': 'WORD WORD'}}",
            "{'match_phrase': {'text': 'WORD WORD'}}",
            "{'multi_match': {'query': 'WORD WORD', 'fields': ['text', 'tag^2']}}",
            "{'bool': {'must': {'match': {'text': 'WORD'}}, 'must_not': {'term': {'tag': 'WORD'}}, 'filter': {'range': {'size': {'gte': NUMBER}}}}}",
            "{'query_string': {'query': 'text:WORD AND (tag:WORD OR size:<NUMBER)'}}",
            "{'wildcard': {'tag': '*a*'}}",
            "{'nested': {'path': 'parts', 'query': {'range': {'parts.weight': {'lt': NUMBER}}}, 'inner_hits': {}}}");
    private static final List<String> SORTS = List.of(
            "'number'",
            "{'size': 'desc'}, 'number'",
            "{'tag': {'missing': '_first'}}, 'day', 'number'",
            "{'parts.weight': {'mode': 'sum', 'nested': {'path': 'parts'}}}, 'number'");
    private static final List<String> AGGREGATIONS = List.of(
            "{'terms': {'field': 'tag', 'size': 20}, 'aggs': {'b': {'stats': {'field': 'size'}}}}",
            "{'histogram': {'field': 'size', 'interval': 1NUMBER}, 'aggs': {'b': {'missing': {'field': 'tag'}}}}",
            "{'date_histogram': {'field': 'day', 'calendar_interval': 'month', 'time_zone': 'Asia/Tokyo'}}",
            "{'range': {'field': 'size', 'ranges': [{'to': NUMBER}, {'from': NUMBER}]}, 'aggs': {'b': {'top_hits': {'sort': ['number']}}}}",
            "{'composite': {'sources': [{'t': {'terms': {'field': 'tag'}}}, {'s': {'terms': {'field': 'size'}}}]}}",
            "{'nested': {'path': 'parts'}, 'aggs': {'b': {'max': {'field': 'parts.weight'}}}}");

    private final LocalCluster cluster = LocalCluster.shared();
    private final Api node = cluster.node(1);
    private final Random random = new Random(5);

    @AfterEach
    void cleanUp() {
        limitCopying(null);
        node.delete("/" + ONE + "," + MANY).ok();
    }

    @Test
    void theLayoutChangesNoAnswer() {
        String documents = IntStream.range(0, 4000).mapToObj(this::document).collect(Collectors.joining());
        load(ONE, 1, documents);
        load(MANY, 7, documents);
        compare(60, false);
        compare(30, true);

        // The limit keeps the reshard in its first step; once it is lifted, searches run on through the cut-over.
        limitCopying("64kb");
        cluster.rebalance("action=REBALANCE&scaling_strategy=AUTO_SHARD&num_shards=3&async=%s&collection=%s"
                        .formatted(MANY, MANY))
                .ok();
        assertThat(state()).isIn("submitted", "running");
        compare(40, false);
        limitCopying(null);
        do {
            compare(3, false);
        } while (state().equals("running"));
        assertThat(state()).isEqualTo("completed");
        compare(30, false);

        Awaitility.await().atMost(Duration.ofMinutes(3)).untilAsserted(() -> {
            assertThat(cluster.rebalance("action=CLUSTERSTATUS&collection=" + MANY)
                            .ok()
                            .findValues("deleted_documents"))
                    .hasSize(6)
                    .allMatch(count -> count.asLong() == 0);
            node.post("/" + MANY + "/_refresh", null).ok();
        });
        compare(30, true);
    }

    private String document(int number) {
        return fill(
                "{'index': {'_id': '%d'}}\n{'number': %d, 'text': '%s', %s 'size': NUMBER, 'day': %d, 'parts': [{'weight': NUMBER}, {'weight': NUMBER}]}\n"
                        .formatted(
                                number,
                                number,
                                "WORD ".repeat(random.nextInt(1, 20)),
                                number % 9 == 0 ? "" : "'tag': 'WORD',",
                                1_700_000_000_000L + random.nextLong(30_000_000_000L)));
    }

    private void load(String name, int shards, String documents) {
        node.put("/" + name, fill("""
                {'settings': {'number_of_shards': %d}, 'mappings': {'properties': {'text': {'type': 'text'},
                 'tag': {'type': 'keyword'}, 'day': {'type': 'date'}, 'parts': {'type': 'nested'}}}}""".formatted(shards))).ok();
        node.awaitGreen(name);
        assertThat(node.post("/" + name + "/_bulk?refresh=true", documents)
                        .ok()
                        .path("errors")
                        .asBoolean())
                .isFalse();
    }

    private void compare(int searches, boolean byScore) {
        for (int count = 0; count < searches; count++) {
            String body =
                    fill("{'query': %s, 'sort': [%s], 'from': NUMBER, 'track_total_hits': true, 'aggs': {'a': %s}}"
                            .formatted(
                                    pick(QUERIES), byScore ? "'_score', 'number'" : pick(SORTS), pick(AGGREGATIONS)));
            String endpoint = "/_search?filter_path=hits,aggregations,-**._index"
                    + (byScore ? "&search_type=dfs_query_then_fetch" : "");
            JsonNode expected = node.post("/" + ONE + endpoint, body).ok();

            assertThat(cluster.node(1 + count % 3)
                            .post("/" + MANY + endpoint, body)
                            .ok())
                    .as(body)
                    .isEqualTo(expected);
        }
    }

    private String state() {
        return cluster.rebalance("action=REQUESTSTATUS&requestid=" + MANY)
                .ok()
                .at("/status/state")
                .asString();
    }

    private void limitCopying(String rate) {
        node.put("/_cluster/settings", Map.of("persistent", Collections.singletonMap(COPYING, rate)))
                .ok();
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private String fill(String template) {
        return HOLE.matcher(template.replace('\'', '"'))
                .replaceAll(hole -> hole.group().equals("WORD") ? pick(WORDS) : Integer.toString(random.nextInt(100)));
    }
}
