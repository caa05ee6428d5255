package io.cleave.tests.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.tests.access.Client;
import io.cleave.tests.harness.LocalCluster;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** What a search needs of several nodes: vectors, side searches, and the endpoints that are built on those. */
class SearchEndpointsTest {
    private static final String NAME = "embedded";
    private static final int DOCUMENTS = 300;
    private static final String NEAREST = "{'knn': {'field': 'at', 'query_vector': [40.25, 0], 'k': 3}}";

    private final LocalCluster cluster = LocalCluster.shared();

    private static JsonNode call(int node, String method, String path, String singleQuoted) {
        return LocalCluster.shared()
                .node(node)
                .send(method, path.replace("*", NAME), singleQuoted.replace('\'', '"'))
                .ok();
    }

    private static List<String> ids(JsonNode answer) {
        return answer.at("/hits/hits").findValuesAsString("_id");
    }

    @BeforeAll
    static void load() {
        call(
                1,
                "PUT",
                "/*",
                "{'settings': {'number_of_shards': 3, 'number_of_replicas': 0}, 'mappings': {'properties': {'at': {'type': 'dense_vector', 'similarity': 'l2_norm'}, 'tag': {'type': 'keyword'}}}}");
        call(
                1,
                "POST",
                "/*/_bulk?refresh",
                IntStream.range(0, DOCUMENTS)
                        .mapToObj(n -> "{'index': {'_id': '%d'}}\n{'at': [%d.5, 0.0], 'tag': 'tag%d', 'n': %d}\n"
                                .formatted(n, n, n % 3, n))
                        .collect(Collectors.joining()));
    }

    @AfterAll
    static void delete() {
        LocalCluster.shared().node(1).delete("/" + NAME).ok();
    }

    @Test
    void vectorsOutliveAnUpdateAReshardAndARemap() {
        call(2, "POST", "/*/_update/40?refresh", "{'doc': {'seen': true}}");
        call(2, "POST", "/*/_update_by_query?refresh", "{'query': {'term': {'n': 39}}}");
        cluster.rebalance("action=REBALANCE&scaling_strategy=AUTO_SHARD&num_shards=5&collection=" + NAME);
        assertThat(ids(call(3, "POST", "/*/_search", NEAREST))).containsExactly("40", "39", "41");
        call(
                1,
                "POST",
                "/*/_remap",
                "{'mappings': {'properties': {'tag': {'type': 'keyword'}, 'n': {'type': 'long'}, 'at': {'type': 'dense_vector', 'similarity': 'l2_norm', 'index_options': {'type': 'int8_hnsw'}}}}}");
        assertThat(ids(call(2, "POST", "/*/_search", NEAREST))).containsExactly("40", "39", "41");
        assertThat(call(3, "GET", "/*/_source/39", "").get("at").toString()).isEqualTo("[39.5,0.0]");
    }

    @Test
    void aFilteredAliasHidesNeighboursAndTerms() {
        call(1, "PUT", "/*/_alias/*-own", "{'filter': {'term': {'tag': 'tag0'}}}");
        Client tenant = Client.create(cluster.node(2), "embedded-tenant", Client.granting("read", NAME + "-own"));
        String path = "POST /" + NAME + "-own/";
        assertThat(ids(tenant.call(path + "_search", NEAREST).ok())).containsExactly("39", "42", "36");
        assertThat(tenant.call(path + "_terms_enum", "{'field': 'tag'}")
                        .ok()
                        .get("terms")
                        .toString())
                .isEqualTo("[\"tag0\"]");
        assertThat(tenant.call(path + "_termvectors", "{'doc': {'tag': 'tag1'}, 'term_statistics': true}")
                        .ok()
                        .findValue("doc_freq"))
                .isNull();
        assertThat(tenant.call(path + "_search", "{'profile': true}").status()).isEqualTo(403);
        assertThat(tenant.call(path + "_explain/40", "{'query': {'match_all': {}}}")
                        .status())
                .isEqualTo(404);
    }

    @Test
    void anAsyncSearchCanBeReadThroughAnyNodeByItsOwnerAlone() {
        String path = "/_async_search/"
                + call(1, "POST", "/*/_async_search?wait_for_completion_timeout=0s&keep_on_completion=true", NEAREST)
                        .get("id")
                        .asString();
        JsonNode done = call(2, "GET", path + "?wait_for_completion_timeout=1m", "");
        assertThat(cluster.node(2).get(path + "?typed_keys=true").refused(400, "illegal_argument_exception"))
                .contains("[typed_keys]");
        assertThat(done.get("is_running").asBoolean()).isFalse();
        assertThat(ids(done.get("response"))).containsExactly("40", "39", "41");
        assertThat(call(3, "GET", path.replace("search/", "search/status/"), "")
                        .get("completion_status")
                        .asInt())
                .isEqualTo(200);
        assertThat(Client.create(cluster.node(2), "embedded-other", Client.granting("read", NAME))
                        .call("GET " + path)
                        .status())
                .isBetween(400, 404);
        call(3, "DELETE", path, "");
        cluster.node(1).get(path).refused(404, "resource_not_found_exception");
    }

    @Test
    void ratesARankingAndListsTheShardsOfARoutingValue() {
        JsonNode rated = call(2, "POST", "/*/_rank_eval", """
                {'metric': {'precision': {'k': 2}}, 'requests': [{'id': 'near', 'request': %s,
                  'ratings': [{'_index': 'embedded', '_id': '39', 'rating': 1}]}]}""".formatted(NEAREST));
        assertThat(rated.get("metric_score").asDouble()).isEqualTo(0.5);
        assertThat(rated.at("/details/near/unrated_docs/0/_id").asString()).isEqualTo("40");
        assertThat(call(2, "POST", "/*/_rank_eval", """
 {'metric': {'recall': {}}, 'templates': [{'id': 't', 'template': {'source': {'query': {'term': {'n': '{{n}}'}}}}}],
  'requests': [{'id': 'a', 'template_id': 't', 'params': {'n': 7}, 'ratings': [{'_index': 'embedded', '_id': '7', 'rating': 1}]}]}""").get("metric_score").asDouble())
                .isEqualTo(1);
        assertThat(call(2, "GET", "/*/_search_shards?routing=a", "").get("shards"))
                .hasSize(1);
    }

    @Test
    void aScrollOfNeighboursEndsAfterThemAll() {
        JsonNode page = call(1, "POST", "/*/_search?scroll=1m&size=2", NEAREST);
        String id = "{'scroll_id': '%s'}".formatted(page.get("_scroll_id").asString());
        assertThat(ids(call(2, "POST", "/_search/scroll", id))).containsExactly("41");
        call(2, "DELETE", "/_search/scroll", id);
    }
}
