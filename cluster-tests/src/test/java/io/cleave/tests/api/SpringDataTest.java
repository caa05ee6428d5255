package io.cleave.tests.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import co.elastic.clients.elasticsearch.ElasticsearchClient;
import co.elastic.clients.elasticsearch._types.aggregations.Aggregation;
import co.elastic.clients.json.jackson.Jackson3JsonpMapper;
import io.cleave.tests.harness.LocalCluster;
import java.io.IOException;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.data.annotation.Id;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Pageable;
import org.springframework.data.domain.Sort;
import org.springframework.data.elasticsearch.annotations.DateFormat;
import org.springframework.data.elasticsearch.annotations.Document;
import org.springframework.data.elasticsearch.annotations.Field;
import org.springframework.data.elasticsearch.annotations.FieldType;
import org.springframework.data.elasticsearch.annotations.Highlight;
import org.springframework.data.elasticsearch.annotations.HighlightField;
import org.springframework.data.elasticsearch.annotations.InnerField;
import org.springframework.data.elasticsearch.annotations.MultiField;
import org.springframework.data.elasticsearch.annotations.Setting;
import org.springframework.data.elasticsearch.client.elc.ElasticsearchAggregations;
import org.springframework.data.elasticsearch.client.elc.ElasticsearchTemplate;
import org.springframework.data.elasticsearch.client.elc.NativeQuery;
import org.springframework.data.elasticsearch.core.SearchHits;
import org.springframework.data.elasticsearch.core.query.SeqNoPrimaryTerm;
import org.springframework.data.elasticsearch.core.query.UpdateQuery;
import org.springframework.data.elasticsearch.repository.ElasticsearchRepository;
import org.springframework.data.elasticsearch.repository.support.ElasticsearchRepositoryFactory;

/** An application's repository and template, with the mapping that Spring Data derives from its annotations. */
class SpringDataTest {
    private static final int FILMS = 1200;

    private static ElasticsearchClient client;
    private static ElasticsearchTemplate template;
    private static Films films;

    record Role(
            @Field(type = FieldType.Keyword) String actor,
            @Field(type = FieldType.Integer) int minutes) {}

    @Document(indexName = "spring-films")
    @Setting(shards = 3)
    record Film(
            @Id String id,

            @MultiField(
                    mainField = @Field(type = FieldType.Text, analyzer = "english"),
                    otherFields = @InnerField(suffix = "exact", type = FieldType.Keyword))
            String title,

            @Field(type = FieldType.Keyword) String genre,
            @Field(type = FieldType.Integer) int rank,

            @Field(type = FieldType.Date, format = DateFormat.date)
            LocalDate released,

            @Field(type = FieldType.Nested) List<Role> cast,
            SeqNoPrimaryTerm token) {}

    interface Films extends ElasticsearchRepository<Film, String> {
        Page<Film> findByGenreAndRankLessThan(String genre, int rank, Pageable page);

        List<Film> findByReleasedBetween(LocalDate from, LocalDate to);

        @Highlight(fields = @HighlightField(name = "title"))
        SearchHits<Film> findByTitle(String words);

        Stream<Film> streamByGenreIn(List<String> genres);

        long countByCastActor(String actor);

        long deleteByGenre(String genre);
    }

    private static Film film(int number, String genre) {
        return new Film(
                "f" + number,
                number == 7 ? "Running rivers" : "Film " + number,
                genre,
                number,
                LocalDate.of(2000, 1, 1).plusDays(number),
                List.of(new Role("actor" + number % 10, 5), new Role("extra", 1)),
                null);
    }

    @BeforeAll
    static void connect() {
        client = ElasticsearchClient.of(
                options -> options.host(LocalCluster.shared().node(3).address())
                        .usernameAndPassword("admin", LocalCluster.PASSWORD)
                        .jsonMapper(new Jackson3JsonpMapper()));
        template = new ElasticsearchTemplate(client);
        films = new ElasticsearchRepositoryFactory(template).getRepository(Films.class);
        films.saveAll(IntStream.range(0, FILMS)
                .mapToObj(number -> film(number, number % 3 == 0 ? "drama" : "comedy"))
                .toList());
    }

    @AfterAll
    static void disconnect() throws IOException {
        assertThat(template.indexOps(Film.class).delete()).isTrue();
        client.close();
    }

    @Test
    void derivedQueriesFindPageAndStream() {
        Page<Film> page = films.findByGenreAndRankLessThan(
                "drama", 30, PageRequest.of(1, 3, Sort.by("rank").descending()));
        assertThat(page.getTotalElements()).isEqualTo(10);
        assertThat(page).map(Film::rank).containsExactly(18, 15, 12);
        assertThat(films.findByReleasedBetween(LocalDate.of(2000, 1, 2), LocalDate.of(2000, 1, 3)))
                .map(Film::id)
                .containsExactlyInAnyOrder("f1", "f2");
        assertThat(films.findByTitle("river").getSearchHit(0).getHighlightField("title"))
                .containsExactly("Running <em>rivers</em>");
        assertThat(films.countByCastActor("actor3")).isEqualTo(FILMS / 10);
        assertThat(films.findAllById(List.of("f5", "none")))
                .map(Film::cast)
                .containsExactly(film(5, "").cast());
        try (Stream<Film> all = films.streamByGenreIn(List.of("drama", "comedy"))) {
            assertThat(all.map(Film::id)).hasSize(FILMS).doesNotHaveDuplicates();
        }
    }

    @Test
    void theTemplateAggregates() {
        SearchHits<Film> hits = template.search(
                NativeQuery.builder()
                        .withAggregation(
                                "genres",
                                Aggregation.of(aggregation -> aggregation.terms(terms -> terms.field("genre"))))
                        .withMaxResults(0)
                        .build(),
                Film.class);

        assertThat(((ElasticsearchAggregations) hits.getAggregations())
                        .get("genres")
                        .aggregation()
                        .getAggregate()
                        .sterms()
                        .buckets()
                        .array())
                .map(bucket -> bucket.key().stringValue() + "=" + bucket.docCount())
                .containsExactly("comedy=800", "drama=400");
    }

    @Test
    void aStaleSaveIsRefusedAndADerivedDeleteWorks() {
        films.save(film(5005, "short"));
        Film read = films.findById("f5005").orElseThrow();
        template.update(
                UpdateQuery.builder("f5005")
                        .withDocument(org.springframework.data.elasticsearch.core.document.Document.from(
                                Map.of("rank", 9000)))
                        .build(),
                template.getIndexCoordinatesFor(Film.class));

        assertThatThrownBy(() -> films.save(read)).isInstanceOf(OptimisticLockingFailureException.class);
        template.indexOps(Film.class).refresh();
        assertThat(films.deleteByGenre("short")).isOne();
        assertThat(films.existsById("f5005")).isFalse();
    }
}
