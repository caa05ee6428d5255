package io.cleave.tests.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import co.elastic.clients.elasticsearch.ElasticsearchClient;
import co.elastic.clients.elasticsearch._helpers.bulk.BulkIngester;
import co.elastic.clients.elasticsearch._types.ElasticsearchException;
import co.elastic.clients.elasticsearch._types.HealthStatus;
import co.elastic.clients.elasticsearch._types.Result;
import co.elastic.clients.json.jackson.Jackson3JsonpMapper;
import io.cleave.tests.harness.LocalCluster;
import java.io.IOException;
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
}
