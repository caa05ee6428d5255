package io.cleave.tests.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import co.elastic.clients.elasticsearch.ElasticsearchClient;
import co.elastic.clients.elasticsearch._helpers.bulk.BulkIngester;
import co.elastic.clients.elasticsearch._types.ElasticsearchException;
import co.elastic.clients.elasticsearch._types.HealthStatus;
import co.elastic.clients.elasticsearch._types.Refresh;
import co.elastic.clients.elasticsearch._types.Result;
import co.elastic.clients.elasticsearch._types.query_dsl.Query;
import co.elastic.clients.elasticsearch.license.LicenseType;
import co.elastic.clients.json.jackson.Jackson3JsonpMapper;
import io.cleave.tests.harness.LocalCluster;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The official client refuses an answer that lacks any field that it expects, so each call is a test of a form. */
class JavaClientTest {
    private static ElasticsearchClient client;

    record Book(String title, int year) {}

    @BeforeAll
    static void connect() {
        client = ElasticsearchClient.of(
                options -> options.host(LocalCluster.shared().node(2).address())
                        .usernameAndPassword("admin", LocalCluster.PASSWORD)
                        .useCompression(true)
                        .jsonMapper(new Jackson3JsonpMapper()));
    }

    @AfterAll
    static void disconnect() throws IOException {
        client.close();
    }

    @Test
    void readsTheCluster() throws IOException {
        assertThat(client.ping().value()).isTrue();
        assertThat(client.info().name()).isEqualTo("node-2");
        assertThat(client.nodes().info().nodes()).containsOnlyKeys("node-1", "node-2", "node-3");
        assertThat(client.cat().nodes().nodes()).hasSize(3);
        assertThatThrownBy(() -> client.indices().delete(index -> index.index("client-absent")))
                .isInstanceOfSatisfying(
                        ElasticsearchException.class,
                        failure -> assertThat(failure.error().type()).isEqualTo("index_not_found_exception"));
    }

    @Test
    void managesACollection() throws IOException {
        String name = "client-managed";
        client.indices()
                .putIndexTemplate(template -> template.name(name)
                        .indexPatterns(name + "*")
                        .template(parts -> parts.mappings(
                                mapping -> mapping.properties("year", year -> year.integer(type -> type)))));
        client.indices().create(index -> index.index(name).settings(settings -> settings.numberOfShards("2")));
        client.indices().putAlias(alias -> alias.index(name).name("client-alias"));

        assertThat(client.cluster()
                        .health(health -> health.index(name).waitForStatus(HealthStatus.Green))
                        .activeShards())
                .isEqualTo(4);
        var shown = client.indices().get(index -> index.index("client-alias")).get(name);
        assertThat(shown.settings().index().numberOfShards()).isEqualTo("2");
        assertThat(shown.mappings().properties().get("year").isInteger()).isTrue();
        assertThat(client.indices()
                        .getIndexTemplate(template -> template.name(name))
                        .indexTemplates())
                .hasSize(1);
        assertThat(client.indices()
                        .stats(stats -> stats.index(name))
                        .all()
                        .primaries()
                        .docs()
                        .count())
                .isZero();
        assertThat(client.cat()
                        .indices(table -> table.index(name))
                        .indices()
                        .getFirst()
                        .pri())
                .isEqualTo("2");
        assertThat(client.indices().delete(index -> index.index(name)).acknowledged())
                .isTrue();
        assertThat(client.indices().exists(index -> index.index(name)).value()).isFalse();
    }

    @Test
    void writesAndFindsDocuments() throws IOException {
        String name = "client-books";
        try (BulkIngester<Void> ingester =
                BulkIngester.of(options -> options.client(client).maxOperations(100))) {
            IntStream.range(0, 500)
                    .forEach(number -> ingester.add(operation -> operation.index(put ->
                            put.index(name).id("b" + number).document(new Book("book " + number, 1500 + number)))));
        }
        assertThat(client.index(put -> put.index(name).id("dune").document(new Book("Dune", 1964)))
                        .result())
                .isEqualTo(Result.Created);
        assertThat(client.update(
                                update -> update.index(name)
                                        .id("dune")
                                        .doc(Map.of("year", 1965))
                                        .source(source -> source.fetch(true)),
                                Book.class)
                        .get()
                        .source())
                .isEqualTo(new Book("Dune", 1965));
        assertThat(client.get(get -> get.index(name).id("b7"), Book.class).source())
                .isEqualTo(new Book("book 7", 1507));
        assertThat(client.mget(get -> get.index(name).ids("b1", "none"), Book.class)
                        .docs())
                .map(item -> item.result().found())
                .containsExactly(true, false);
        assertThat(client.delete(delete -> delete.index(name).id("b0")).result())
                .isEqualTo(Result.Deleted);
        client.indices().refresh(refresh -> refresh.index(name));

        assertThat(client.count(count -> count.index(name)).count()).isEqualTo(500);
        assertThat(client.search(
                                search -> search.index(name)
                                        .query(query -> query.match(
                                                match -> match.field("title").query("dune"))),
                                Book.class)
                        .hits()
                        .hits())
                .map(hit -> hit.source().year())
                .containsExactly(1965);
    }

    @Test
    void searchesByVectorsAndReadsTheAnswersOfTheOtherSearchEndpoints() throws IOException {
        String name = "client-embedded";
        client.indices()
                .create(index -> index.index(name)
                        .mappings(mapping -> mapping.properties("at", at -> at.denseVector(vector -> vector.dims(2)))
                                .properties("start", start -> start.completion(type -> type))));
        client.index(put -> put.index(name)
                .id("1")
                .refresh(Refresh.True)
                .document(Map.of("title", "dune", "start", "Dune", "at", List.of(0.6, 0.8))));
        Query dune = Query.of(query -> query.match(match -> match.field("title").query("dune")));

        var found = client.search(
                search -> search.index(name)
                        .profile(true)
                        .retriever(fused -> fused.rrf(rrf -> rrf.retrievers(first ->
                                        first.retriever(text -> text.standard(standard -> standard.query(dune))))
                                .retrievers(second -> second.retriever(near -> near.knn(knn ->
                                        knn.field("at").queryVector(1f, 1f).k(1).numCandidates(5))))))
                        .suggest(suggest -> suggest.suggesters(
                                        "c",
                                        each -> each.prefix("du").completion(completion -> completion.field("start")))
                                .suggesters("t", each -> each.text("dunes").term(term -> term.field("title")))
                                .suggesters("p", each -> each.text("dunes").phrase(phrase -> phrase.field("title")))),
                Void.class);
        assertThat(found.hits().hits().getFirst().score()).isCloseTo(2 / 61.0, within(1e-6));
        assertThat(found.profile().shards()).isNotEmpty();
        assertThat(found.suggest()
                        .get("c")
                        .getFirst()
                        .completion()
                        .options()
                        .getFirst()
                        .text())
                .isEqualTo("Dune");
        assertThat(found.suggest()
                        .get("t")
                        .getFirst()
                        .term()
                        .options()
                        .getFirst()
                        .freq())
                .isEqualTo(1);
        assertThat(found.suggest()
                        .get("p")
                        .getFirst()
                        .phrase()
                        .options()
                        .getFirst()
                        .text())
                .isEqualTo("dune");

        assertThat(client.explain(explain -> explain.index(name).id("1").query(dune), Void.class)
                        .matched())
                .isTrue();
        assertThat(client.indices()
                        .validateQuery(
                                validate -> validate.index(name).explain(true).query(dune))
                        .explanations())
                .hasSize(1);
        assertThat(client.termvectors(vectors -> vectors.index(name).id("1").fields("title"))
                        .termVectors())
                .containsOnlyKeys("title");
        assertThat(client.termsEnum(terms ->
                                terms.index(name).field("title.keyword").string("d"))
                        .terms())
                .containsExactly("dune");
        assertThat(client.searchShards(shards -> shards.index(name)).shards()).isNotEmpty();
        assertThat(client.rankEval(rank -> rank.index(name)
                                .metric(metric -> metric.recall(recall -> recall.k(1)))
                                .requests(request -> request.id("a")
                                        .request(body -> body.query(dune))
                                        .ratings(rating ->
                                                rating.index(name).id("1").rating(1))))
                        .metricScore())
                .isEqualTo(1);
        String id = client.asyncSearch()
                .submit(
                        submit -> submit.index(name)
                                .keepOnCompletion(true)
                                .waitForCompletionTimeout(wait -> wait.time("1m")),
                        Void.class)
                .id();
        assertThat(client.asyncSearch().status(status -> status.id(id)).completionStatus())
                .isEqualTo(200);
        assertThat(client.asyncSearch()
                        .get(get -> get.id(id), Void.class)
                        .response()
                        .hits()
                        .hits())
                .hasSize(1);
        assertThat(client.asyncSearch().delete(delete -> delete.id(id)).acknowledged())
                .isTrue();
        assertThat(client.license().get().license().type()).isEqualTo(LicenseType.Basic);
        client.indices().delete(index -> index.index(name));
    }
}
