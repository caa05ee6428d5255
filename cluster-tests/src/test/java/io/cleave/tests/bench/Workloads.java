package io.cleave.tests.bench;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** What is timed, by name. Each runs one request, or the few that make one job. */
final class Workloads {
    private static final int BULK = 100;
    private static final int SCROLL_PAGES = 5;

    private final Supplier<Endpoint> nodes;
    private final Corpus corpus;
    private final Fixture fixture;
    private final Map<String, Extra> needs = new LinkedHashMap<>();
    private final String main;
    private final String side;
    private final Map<String, String> searches = Searches.all();
    private final Map<String, Consumer<Random>> all = new LinkedHashMap<>();
    private final Map<String, Consumer<Random>> reads;

    Workloads(Supplier<Endpoint> nodes, Corpus corpus, Fixture fixture) {
        this.nodes = nodes;
        this.corpus = corpus;
        this.fixture = fixture;
        main = "/" + fixture.main;
        side = "/" + fixture.name(Extra.SIDE);
        searches.forEach((name, body) -> post(name, main + "/_search?request_cache=false", body));
        addOtherSearches();
        Features.all().forEach((name, read) -> {
            if (read.collection() != null) {
                post(name, read.collection(), read.path(), read.body());
            } else {
                post(name, main + read.path(), read.body());
            }
        });
        addVectorSearches();
        addLookUps();
        reads = new LinkedHashMap<>(all);
        all.clear();
        addWrites();
        post("_bulk of 100 vectors", Extra.VECTORS, "/_bulk", Extra.VECTORS.item.repeat(BULK));
    }

    /** The collections that these workloads search. */
    List<Extra> neededBy(Predicate<String> chosen) {
        return needs.keySet().stream().filter(chosen).map(needs::get).distinct().toList();
    }

    private void post(String name, Extra collection, String path, String body) {
        needs.put(name, collection);
        post(name, "/" + fixture.name(collection) + path, body);
    }

    Map<String, Consumer<Random>> reads() {
        return reads;
    }

    Map<String, Consumer<Random>> writes() {
        return all;
    }

    private void post(String name, String path, String body) {
        all.put(name, random -> call("POST", path, body, random));
    }

    private void get(String name, String path) {
        all.put(name, random -> call("GET", path, "", random));
    }

    private String call(String method, String path, String body, Random random) {
        return nodes.get().call(method, Searches.fill(path, corpus, random), Searches.fill(body, corpus, random));
    }

    private void addOtherSearches() {
        String match = "{'query': {'match': {'body': 'WORD WORD'}}}";
        post(
                "nested",
                Extra.SIDE,
                "/_search?request_cache=false",
                "{'query': {'nested': {'path': 'senses', 'query': {'match': {'senses.text': 'WORD WORD'}}}}}");
        post(
                "nested aggregation",
                Extra.SIDE,
                "/_search?request_cache=false",
                "{'size': 0, 'aggs': {'a': {'nested': {'path': 'senses'}, 'aggs': {'b': {'terms': {'field': 'senses.rank'}}}}}}");
        post("dfs_query_then_fetch", main + "/_search?request_cache=false&search_type=dfs_query_then_fetch", match);
        post("_count", main + "/_count", match);
        post("_msearch of 5", main + "/_msearch", ("{'request_cache': false}\n" + match + "\n").repeat(5));
        all.put("scroll, 5 pages of 500", this::scroll);
        all.put("point in time", random -> {
            String id = nodes.get()
                    .json("POST", main + "/_pit?keep_alive=1m", "")
                    .path("id")
                    .toString();
            nodes.get().call("POST", "/_search", "{\"sort\": [\"views\"], \"pit\": {\"id\": %s}}".formatted(id));
            nodes.get().call("DELETE", "/_pit", "{\"id\": %s}".formatted(id));
        });
    }

    private void addVectorSearches() {
        String search = "{'_source': ['text'], %s}";
        String knn = "'knn': {'field': 'embedding', 'query_vector': VECTOR, 'k': 10, 'num_candidates': 100%s}";
        String text = "'query': {'match': {'text': 'WORD WORD'}}";
        post("knn", Extra.VECTORS, "/_search", search.formatted(knn.formatted("")));
        post(
                "knn, filtered",
                Extra.VECTORS,
                "/_search",
                search.formatted(knn.formatted(", 'filter': {'range': {'rank': {'lt': 50}}}")));
        post("knn and match", Extra.VECTORS, "/_search", search.formatted(text + ", " + knn.formatted("")));
        post(
                "knn and match, rrf",
                Extra.VECTORS,
                "/_search",
                search.formatted("'retriever': {'rrf': {'retrievers': [{'standard': {%s}}, {%s}]}}"
                        .formatted(text, knn.formatted(""))));
    }

    private void scroll(Random random) {
        JsonNode page = nodes.get().json("POST", main + "/_search?scroll=1m", "{\"size\": 500, \"sort\": [\"_doc\"]}");
        for (int count = 1; count < SCROLL_PAGES; count++) {
            page = nodes.get()
                    .json(
                            "POST",
                            "/_search/scroll",
                            "{\"scroll\": \"1m\", \"scroll_id\": %s}".formatted(page.path("_scroll_id")));
        }
        nodes.get().call("DELETE", "/_search/scroll", "{\"scroll_id\": %s}".formatted(page.path("_scroll_id")));
    }

    private void addLookUps() {
        for (String endpoint :
                List.of("_mapping", "_settings", "_alias", "_stats/docs,store", "_field_caps?fields=*")) {
            get(endpoint.replaceFirst("[/?].*", ""), main + "/" + endpoint);
        }
        for (String endpoint : List.of(
                "_cluster/health",
                "_nodes/http",
                "_tasks",
                "_cat/indices",
                "_cat/shards",
                "_cat/nodes",
                "_cat/aliases",
                "_cat/count",
                "_cat/health",
                "_cat/allocation")) {
            get(endpoint, "/" + endpoint);
        }
        post("_analyze", main + "/_analyze", "{'field': 'body', 'text': 'WORD WORD WORD'}");
        get("get", main + "/_doc/ID");
        post("_mget of 20", main + "/_mget", "{'ids': [" + "'ID', ".repeat(19) + "'ID']}");
    }

    private void addWrites() {
        all.put("put", random -> put(main, random));
        post("_update", main + "/_update/ID?retry_on_conflict=9", "{'doc': {'views': 1NUMBER}}");
        post("scripts: _update", main + "/_update/ID?retry_on_conflict=9", "{'script': 'ctx._source.views++'}");
        all.put("_bulk of 100", this::bulk);
        all.put("create and delete", random -> {
            String path = side + "/_doc/" + UUID.randomUUID();
            call("PUT", path, "{'title': 'WORD'}", random);
            call("DELETE", path, "", random);
        });
        post("put and refresh", side + "/_doc?refresh=true", "{'title': 'WORD'}");
        post(
                "_update_by_query",
                main + "/_update_by_query?conflicts=proceed&max_docs=100",
                "{'query': {'term': {'length': NUMBER}}}");
        post(
                "_delete_by_query",
                side + "/_delete_by_query?conflicts=proceed&max_docs=2",
                "{'query': {'term': {'title': 'WORD'}}}");
        post(
                "_reindex of 100",
                "/_reindex",
                "{'max_docs': 100, 'source': {'index': '%s', 'query': {'term': {'length': NUMBER}}}, 'dest': {'index': '%s'}}"
                        .formatted(main.substring(1), side.substring(1)));
        all.put("change an alias", random -> {
            String path = side + "/_alias" + side + "-" + UUID.randomUUID();
            nodes.get().call("PUT", path, "");
            nodes.get().call("DELETE", path, "");
        });
        all.put("create and delete a collection", random -> {
            String path = side + "-" + UUID.randomUUID();
            nodes.get().call("PUT", path, "");
            nodes.get().call("DELETE", path, "");
        });
    }

    /** Writes a document of the corpus again. */
    void put(String collection, Random random) {
        JsonNode document = corpus.document(random);
        nodes.get().call("PUT", collection + "/_doc/" + document.path("id").asString(), document.toString());
    }

    void bulk(Random random) {
        nodes.get()
                .call(
                        "POST",
                        main + "/_bulk",
                        Stream.generate(() -> corpus.document(random))
                                .limit(BULK)
                                .map(document ->
                                        "{\"index\": {\"_id\": %s}}\n%s\n".formatted(document.path("id"), document))
                                .collect(Collectors.joining()));
    }

    void search(String name, String collection, Random random) {
        call("POST", collection + "/_search?request_cache=false", searches.get(name), random);
    }
}
