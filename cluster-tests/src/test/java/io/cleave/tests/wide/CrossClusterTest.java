package io.cleave.tests.wide;

import static io.cleave.tests.wide.Requests.hits;
import static io.cleave.tests.wide.Requests.json;
import static io.cleave.tests.wide.Requests.load;
import static io.cleave.tests.wide.Requests.metric;
import static io.cleave.tests.wide.Requests.settings;
import static io.cleave.tests.wide.Requests.texts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.tests.access.Client;
import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Cluster;
import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.LocalCluster;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Two clusters that each hold half of some posts, under the same name and ids, against one that holds them all. */
class CrossClusterTest {
    private static final int POSTS = 600;
    private static final String PASSWORD = Client.PASSWORD;
    private static final String BOTH = "/eu:xc-posts,xc-posts";
    private static final Map<String, String> FIELDS =
            Map.of("n", "long", "tag", "keyword", "at", "date", "price", "integer", "text", "text");
    private static final String AGGREGATED = """
            {size: 25, sort: [{price: 'desc'}, 'n'], track_total_hits: true, query: {range: {n: {gte: 7}}}, aggs: {
              tags: {terms: {field: 'tag', size: 20}, aggs: {price: {stats: {field: 'price'}}}},
              days: {date_histogram: {field: 'at', calendar_interval: 'day'}, aggs: {kinds: {cardinality: {field: 'tag'}}}},
              bands: {range: {field: 'price', ranges: [{to: 10}, {from: 10}]}, aggs: {mid: {percentiles: {field: 'n'}}}},
              pairs: {composite: {size: 7, sources: [{tag: {terms: {field: 'tag'}}}, {price: {terms: {field: 'price'}}}]}},
              some: {filters: {filters: {red: {match: {text: 'red'}}}}}}}""";

    private static LocalCluster home;
    private static LocalCluster eu;
    private static Api node;

    @BeforeAll
    static void fill() {
        home = LocalCluster.shared();
        eu = Tiered.cluster();
        node = home.node(1);
        Random random = new Random(6);
        List<String> words = List.of("red", "green", "blue", "fox", "hen", "owl");
        List<String> posts = IntStream.range(0, POSTS)
                .mapToObj(n -> "{n: %d, tag: 't%d', at: '2026-03-%02dT10:00:00Z', price: %d, text: '%s'}"
                        .formatted(
                                n,
                                random.nextInt(12),
                                1 + random.nextInt(9),
                                random.nextInt(30),
                                random.ints(1 + n % 5, 0, words.size())
                                        .mapToObj(words::get)
                                        .collect(Collectors.joining(" "))))
                .toList();
        create(node, "xc-all", 1, posts);
        create(node, "xc-posts", 3, posts.subList(0, POSTS / 2));
        create(eu.node(1), "xc-posts", 2, posts.subList(POSTS / 2, POSTS));
        create(eu.node(1), "xc-secret", 1, posts.subList(0, 1));
        Client.create(eu.node(1), "xc-visitor", Client.granting("read", "xc-posts"));
        connect();
    }

    private static void create(Api api, String name, int shards, List<String> posts) {
        api.create(name, shards, 1, FIELDS);
        load(api, name, posts);
    }

    private static void connect() {
        node.put(
                        "/_cluster/settings",
                        Map.of(
                                "persistent",
                                Map.of(
                                        "search.remote.eu.seeds",
                                        List.of(eu.node(1).address().getAuthority()),
                                        "cluster.remote.eu.credentials",
                                        "xc-visitor:" + PASSWORD,
                                        "cluster.remote.node.attr",
                                        "gateway",
                                        "cluster.remote.connections_per_cluster",
                                        1)))
                .ok();
    }

    @AfterAll
    static void disconnect() {
        settings(node, "{'cluster.remote.*': null}");
    }

    private static JsonNode search(String path, String body) {
        return node.post(path + "/_search", json(body)).ok();
    }

    /** An answer without what says where its documents were. */
    private static JsonNode content(JsonNode answer) {
        ObjectNode copy = (ObjectNode) answer.deepCopy();
        copy.retain("hits", "aggregations");
        copy.findParents("_id").forEach(hit -> ((ObjectNode) hit).remove(List.of("_id", "_index")));
        return copy;
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                AGGREGATED,
                "{query: {match: {text: 'red owl'}}, sort: 'n', from: 150, size: 30, highlight: {fields: {text: {}}}}",
                "{sort: ['tag', {n: 'desc'}], search_after: ['t3', 400], size: 40, _source: ['n'], fields: ['at']}",
                "{collapse: {field: 'tag'}, sort: [{n: 'desc'}], post_filter: {range: {price: {lt: 3}}}}",
                "{size: 0, aggs: {tags: {terms: {field: 'tag'}, aggs: {first: {top_hits: {size: 2, sort: ['price', 'n']}}}}}}"
            })
    void twoClustersAnswerAsOne(String body) {
        assertThat(content(search(BOTH, body))).isEqualTo(content(search("/xc-all", body)));
    }

    @Test
    void sharedStatisticsGiveTheScoresOfOneCluster() {
        JsonNode body = json("{query: {match: {text: 'red owl'}}, sort: ['_score', 'n'], size: 50}");
        assertThat(content(node.post(BOTH + "/_search?search_type=dfs_query_then_fetch", body)
                        .ok()))
                .isEqualTo(content(node.post("/xc-all/_search", body).ok()));
    }

    @Test
    void aCoordinatorWithoutTheMappingShowsTheRemotesDatesAsDates() {
        JsonNode answer = search("/e*:xc-p*", "{size: 0, aggs: {last: {max: {field: 'at'}}}}");
        assertThat(answer.at("/aggregations/last/value_as_string").asString()).isEqualTo("2026-03-09T10:00:00.000Z");
    }

    @Test
    void hitsFailuresAndAggregationsKeepTheClustersName() {
        JsonNode answer = search(
                "/*:xc-posts,xc-posts",
                "{query: {ids: {values: ['5']}}, aggs: {from: {terms: {field: '_index'}, aggs: {top: {top_hits: {}}}}}}");
        assertThat(hits(answer, "/_index")).containsExactly("xc-posts", "eu:xc-posts");
        assertThat(hits(answer, "/_source/n")).containsExactly("5", "305");
        JsonNode buckets = answer.at("/aggregations/from/buckets");
        assertThat(texts(buckets, "/key"))
                .containsExactly("eu:xc-posts", "xc-posts")
                .isEqualTo(texts(buckets, "/top/hits/hits/0/_index"));
        assertThat(answer.at("/_clusters/successful").asInt()).isEqualTo(2);
        assertThat(hits(search(BOTH, "{query: {term: {_index: 'eu:xc-posts'}}}"), "/_index"))
                .containsOnly("eu:xc-posts");
        assertThat(node.post("/eu:xc-posts/_search", json("{sort: 'none'}")).refused(400, "query_shard_exception"))
                .startsWith("remote cluster [eu]");
        assertThat(node.get("/eu:xc-none*/_search?allow_no_indices=false").refused(404, "index_not_found_exception"))
                .isEqualTo("no such index [eu:xc-none*]");
        node.get("/us:xc-posts/_search").refused(404, "no_such_remote_cluster_exception");
    }

    @Test
    void countsSeveralSearchesAndFieldsCrossToo() {
        assertThat(node.get(BOTH + "/_count").ok().get("count").asInt()).isEqualTo(POSTS);
        JsonNode many = node.post(
                        "/_msearch", "{\"index\":\"eu:xc-posts\"}\n{}\n{\"index\":\"*:xc-posts,-eu:*,xc-all\"}\n{}\n")
                .ok();
        assertThat(texts(many.get("responses"), "/hits/total/value")).containsExactly("300", "600");
        JsonNode fields = node.get(BOTH + "/_field_caps?fields=ta*").ok();
        assertThat(fields.get("indices")).isEqualTo(json("['eu:xc-posts', 'xc-posts']"));
        assertThat(fields.at("/fields/tag/keyword/aggregatable").asBoolean()).isTrue();
    }

    @Test
    void anOrdinaryPageTakesOneRoundTrip() {
        LongSupplier calls = () -> IntStream.rangeClosed(1, eu.nodeCount())
                .mapToLong(number -> metric(eu.node(number), "cleave_http_requests_seconds_count.*/_remote/_call.*"))
                .sum();
        long before = calls.getAsLong();
        search(BOTH, AGGREGATED);
        assertThat(calls.getAsLong()).isEqualTo(before + 1);
    }

    @Test
    void aScrollAndAPointInTimeGiveEachDocumentOnceThoughTheRemoteReshards() {
        Client reader = Client.create(node, "xc-both", Client.granting("read", "xc-posts", "eu:xc-posts"));
        String pit = reader.call("POST %s/_pit?keep_alive=5m".formatted(BOTH))
                .ok()
                .get("id")
                .asString();
        JsonNode page = reader.call("POST %s/_search?scroll=5m".formatted(BOTH), "{'size':70,'sort':'_doc'}")
                .ok();
        eu.reshard("xc-posts", 3);
        List<String> seen = new ArrayList<>();
        String next = "/_search/scroll/" + page.get("_scroll_id").asString();
        while (seen.addAll(hits(page, "/_source/n"))) {
            page = reader.at(home.node(2)).call("GET " + next).ok();
        }
        assertThat(seen).hasSize(POSTS).doesNotHaveDuplicates();
        reader.call("DELETE " + next).ok();

        seen.clear();
        String request = "{'pit':{'id':'%s'},'size':70,'sort':'tag'%s}";
        for (page = reader.call("POST /_search", request.formatted(pit, "")).ok();
                seen.addAll(hits(page, "/_source/n")); ) {
            page = reader.at(home.node(3))
                    .call(
                            "POST /_search",
                            request.formatted(
                                    pit,
                                    ",'search_after':" + page.findValues("sort").getLast()))
                    .ok();
        }
        assertThat(seen).hasSize(POSTS).doesNotHaveDuplicates();
        reader.call("DELETE /_pit", "{'id':'%s'}".formatted(pit)).ok();
        assertThat(metric(eu.node(1), "cleave_search_open_contexts")
                        + metric(eu.node(2), "cleave_search_open_contexts"))
                .isZero();
    }

    @Test
    void eachClusterAppliesItsOwnAccessRules() {
        assertThat(node.get("/eu:xc-secret/_search").refused(403, "forbidden_exception"))
                .contains("[eu]", "xc-visitor");
        assertThat(hits(search("/eu:*", "{size: 400}"), "/_index"))
                .hasSize(POSTS / 2)
                .containsOnly("eu:xc-posts");
        Client.create(node, "xc-local", Client.granting("read", "xc-*"))
                .call("GET /eu:xc-posts/_search")
                .refused(403, "forbidden_exception");
    }

    @Test
    void credentialsAreNeverShownOrStoredAsTheyWereGiven() throws IOException {
        assertThat(node.get("/_cluster/settings?include_defaults=true").text()
                        + node.get("/_remote/info").text())
                .contains("seeds")
                .doesNotContain("credentials", PASSWORD);
        try (Stream<Path> files = Files.walk(home.dir(), 3)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                assertThat(Files.readString(file, StandardCharsets.ISO_8859_1).contains("xc-visitor:"))
                        .as("%s", file)
                        .isFalse();
            }
        }
    }

    @Test
    void aRemovedRemoteTakesItsCredentialsWithIt() {
        settings(node, "{'cluster.remote.eu.seeds': null}");
        assertThat(node.get("/_remote/info").ok()).isEmpty();
        settings(
                node,
                "{'cluster.remote.eu.seeds': '%s'}"
                        .formatted(eu.node(2).address().getAuthority()));
        assertThat(node.get("/eu:xc-posts/_count").refused(403, "forbidden_exception"))
                .contains("[eu]", "credentials");
        connect();
        node.get("/eu:xc-posts/_count").ok();
    }

    @Test
    void aNodeThatMayNotConnectSaysSo() {
        Api abroad = eu.node(Tiered.COORDINATOR);
        settings(
                abroad,
                "{'cluster.remote.home': {seeds: '%s', credentials: 'admin:%s'}}"
                        .formatted(node.address().getAuthority(), Cluster.PASSWORD));
        assertThat(abroad.get("/home:xc-all/_count").refused(400, "illegal_argument_exception"))
                .contains("cluster.remote.connect");
        assertThat(abroad.get("/_remote/info").ok().at("/home/connected").asBoolean())
                .isFalse();
        assertThat(eu.node(Tiered.HOT)
                        .get("/_remote/info")
                        .ok()
                        .at("/home/num_nodes_connected")
                        .asInt())
                .isEqualTo(3);
        settings(abroad, "{'cluster.remote.home.seeds': null}");
    }

    /** The one gateway of the first local node, which must be a marked one. */
    private static String gateway() {
        // The first call to a remote checks a password, which on a busy machine can outlast the 2 s that this waits.
        JsonNode gateways =
                await().until(() -> node.get("/_remote/info").ok().at("/eu/gateways"), known -> !known.isEmpty());
        assertThat(gateways).hasSize(1);
        return Stream.of("node-3", "node-4")
                .filter(name -> eu.api(name)
                        .address()
                        .getAuthority()
                        .equals(gateways.get(0).asString()))
                .findFirst()
                .orElseThrow();
    }

    @Test
    @Tag("long")
    void aFrozenGatewayIsReplacedWithinOneSearch() {
        String frozen = gateway();
        eu.freeze(frozen);
        try {
            assertThat(node.get(BOTH + "/_count").ok().get("count").asInt()).isEqualTo(POSTS);
            assertThat(gateway()).isNotEqualTo(frozen);
        } finally {
            eu.thaw(frozen);
            eu.node(1).get("/_cluster/health?wait_for_nodes=4&timeout=1m").ok();
        }
    }

    @Test
    void theAnswerStaysThatOfOneClusterWhileBothReshardAndAGatewayIsKilled() {
        JsonNode expected = content(search("/xc-all", AGGREGATED));
        AtomicBoolean disturbed = new AtomicBoolean(true);
        CompletableFuture<Integer> searching = inBackground(() -> {
            int searches = 0;
            for (; disturbed.get(); searches++) {
                assertThat(content(search(BOTH, AGGREGATED))).isEqualTo(expected);
            }
            return searches;
        });
        String victim = gateway();
        try {
            for (int shards : List.of(5, 2)) {
                Layouts.submitReshard(home, "xc-posts", shards, "xc-" + shards);
                Layouts.submitReshard(eu, "xc-posts", shards + 2, "xc-" + shards);
                eu.kill(victim);
                Layouts.awaitCompleted(home, "xc-" + shards);
                Layouts.awaitCompleted(eu, "xc-" + shards);
            }
            assertThat(gateway()).isNotEqualTo(victim);
        } finally {
            disturbed.set(false);
            eu.up();
        }
        assertThat(searching.join()).isPositive();
    }

    private static <T> CompletableFuture<T> inBackground(Supplier<T> work) {
        return CompletableFuture.supplyAsync(work, Thread::startVirtualThread);
    }
}
