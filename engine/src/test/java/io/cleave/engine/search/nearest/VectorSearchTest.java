package io.cleave.engine.search.nearest;

import static io.cleave.engine.TestCollection.ids;
import static io.cleave.engine.TestCollection.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.cleave.engine.TestCollection;
import io.cleave.engine.schema.mapping.MappedField;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class VectorSearchTest {
    private static final TestCollection PLACES = TestCollection.of(
            "{at: {type: 'dense_vector', similarity: 'l2_norm'}, kind: {type: 'keyword'}, name: {type: 'text'}}",
            "{at: [0, 0], kind: 'a', name: 'red fox'}",
            "{at: [1, 0], kind: 'b', name: 'grey wolf'}",
            "{at: [2, 0], kind: 'a', name: 'red red kite'}",
            "{at: [3, 0], kind: 'b', name: 'red deer in the woods'}",
            "{at: [7, 0], kind: 'a', name: 'owl'}",
            "{at: null, kind: 'a', name: 'nothing'}");

    private static String near(String more) {
        return "{field: 'at', query_vector: [0, 0], %s}".formatted(more);
    }

    @Test
    void findsTheSameNeighboursInAnyLayout() {
        JsonNode answer = PLACES.searchOnAnyLayout("{knn: %s}".formatted(near("k: 3")));
        assertThat(ids(answer)).containsExactly(0, 1, 2);
        assertThat(answer.at("/hits/total/value").asInt()).isEqualTo(3);
        assertThat(answer.at("/hits/hits/2/_score").asFloat()).isEqualTo(0.2f);
        assertThat(ids(PLACES.searchOnAnyLayout("{query: {knn: %s}, size: 2, from: 1}".formatted(near("boost: 2")))))
                .containsExactly(1, 2);
        assertThat(PLACES.find("{knn: %s}".formatted(near("k: 2, filter: {term: {kind: 'a'}}"))))
                .containsExactly(0, 2);
        assertThat(PLACES.find("{bool: {must: {knn: %s}, filter: {term: {kind: 'a'}}}}".formatted(near("k: 2"))))
                .containsExactly(0);
        assertThat(PLACES.find("{knn: %s}".formatted(near("k: 5, similarity: 2"))))
                .containsExactly(0, 1, 2);
        assertThat(PLACES.filteredBy("{term: {kind: 'b'}}").find("{knn: %s}".formatted(near("k: 1"))))
                .containsExactly(1);
        assertThat(PLACES.find("{exists: {field: 'at'}}")).hasSize(5);
    }

    @Test
    void theInnerHitsOfAGroupAreAllItsNeighbours() {
        for (String search : List.of("knn: %s", "retriever: {knn: %s}")) {
            assertThat(ids(PLACES.searchOnAnyLayout(
                                    "{%s, size: 4, collapse: {field: 'kind', inner_hits: {name: 'all', sort: {_seq_no: 'desc'}}}}"
                                            .formatted(search.formatted(near("boost: 1"))))
                            .at("/hits/hits/1/inner_hits/all")))
                    .containsExactly(3, 1);
        }
    }

    @Test
    void aggregatesTheNeighboursAndAddsTheirScoresToThoseOfAQuery() {
        JsonNode answer = PLACES.searchOnAnyLayout(
                "{query: {constant_score: {filter: {match: {name: 'red'}}, boost: 0.1}}, knn: %s, aggs: {kinds: {terms: {field: 'kind'}}}, sort: ['_score', '_seq_no']}"
                        .formatted(near("k: 2")));
        assertThat(ids(answer)).containsExactly(0, 1, 2, 3);
        assertThat(answer.at("/hits/hits/0/_score").asFloat()).isEqualTo(1.1f);
        assertThat(answer.at("/aggregations/kinds/buckets").findValues("doc_count"))
                .extracting(JsonNode::asInt)
                .containsExactly(2, 2);
    }

    @Test
    void fusesRetrieversByRankOrByScore() {
        String text = "{standard: {query: {match: {name: 'red'}}}}";
        String vectors = "{knn: %s}".formatted(near("k: 2"));
        JsonNode ranked = PLACES.searchOnAnyLayout(
                "{retriever: {rrf: {retrievers: [%s, %s], rank_constant: 1, rank_window_size: 3}}, highlight: {fields: {name: {}}}}"
                        .formatted(text, vectors));
        assertThat(ids(ranked)).containsExactly(0, 2, 1);
        assertThat(ranked.at("/hits/hits/0/_score").asDouble()).isCloseTo(1 / 3.0 + 1 / 2.0, within(1e-6));
        assertThat(ranked.at("/hits/total/value").asInt()).isEqualTo(4);
        assertThat(ranked.at("/hits/hits/0/highlight/name/0").asString()).isEqualTo("<em>red</em> fox");
        assertThat(ids(PLACES.searchOnAnyLayout(
                        "{retriever: {rrf: {retrievers: [%s, %s], filter: {term: {kind: 'b'}}}}}"
                                .formatted(text, vectors))))
                .containsExactly(3, 1);
        JsonNode summed = PLACES.searchOnAnyLayout(
                "{retriever: {linear: {retrievers: [{retriever: %s, normalizer: 'minmax', weight: 3}, {retriever: %s}]}}}"
                        .formatted(text, vectors));
        assertThat(ids(summed)).containsExactlyInAnyOrder(0, 1, 2, 3).endsWith(1, 3);
        assertThat(summed.at("/hits/hits").findValues("_score"))
                .extracting(JsonNode::asFloat)
                .contains(3f, 0.5f);
    }

    @Test
    void findsEachDocumentOnceByItsNearestPassage() {
        TestCollection books = TestCollection.of(
                "{year: {type: 'integer'}, parts: {type: 'nested', properties: {page: {type: 'integer'}, at: {type: 'dense_vector', dims: 1, similarity: 'l2_norm'}}}}",
                "{year: 1, parts: [{page: 1, at: [5]}, {page: 2, at: [0]}, {page: 3, at: [0.5]}]}",
                "{year: 2, parts: [{page: 1, at: [1]}, {page: 2, at: [9]}]}",
                "{year: 2, parts: {page: 1, at: [3]}}");
        String search = "{knn: {field: 'parts.at', query_vector: [0], k: 2%s}}";
        assertThat(ids(books.searchOnAnyLayout(search.formatted("")))).containsExactly(0, 1);
        assertThat(ids(books.searchOnAnyLayout(search.formatted(", filter: {term: {year: 2}}"))))
                .containsExactly(1, 2);
        assertThat(ids(books.searchOnAnyLayout(search.formatted(", filter: {term: {'parts.page': 1}}"))))
                .containsExactly(1, 2);
        JsonNode hit = books.searchOnAnyLayout("{query: {nested: {path: 'parts', query: %s, inner_hits: {size: 2}}}}"
                        .formatted(search.formatted("")))
                .at("/hits/hits/0");
        assertThat(hit.get("_score").asFloat()).isEqualTo(1);
        assertThat(hit.at("/inner_hits/parts/hits/hits").findValues("_source"))
                .containsExactly(json("{page: 2, at: [0.0]}"), json("{page: 3, at: [0.5]}"));
        assertThat(books.search(search.formatted(", inner_hits: {size: 1}"))
                        .at("/hits/hits/1/inner_hits/parts/hits/hits/0/_source/page")
                        .asInt())
                .isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            similarity: 'cosine'                            | [3.0, 4.0] | [1, 0]   | 0.8
            index_options: {type: 'int8_hnsw'}              | [3.0, 4.0] | [1, 0]   | 0.8
            index_options: {type: 'bbq_flat'}               | [3.0, 4.0] | [1, 0]   | 0.8
            similarity: 'dot_product'                       | [0.6, 0.8] | [0, 1]   | 0.9
            similarity: 'max_inner_product'                 | [3.0, 4.0] | [-1, 0]  | 0.25
            similarity: 'l2_norm'                           | 'QEAAAECAAAA=' | [3, 3] | 0.5
            element_type: 'byte', similarity: 'l2_norm'     | [3, -4]    | '03fd'   | 0.5
            element_type: 'bit'                             | 'ff0f'     | [-1, 0]  | 0.75
            """)
    void scoresAsElasticsearchDoesAndGivesTheVectorBack(String options, String stored, String asked, double score) {
        JsonNode hit = TestCollection.of(
                        "{v: {type: 'dense_vector', %s}}".formatted(options), "{a: 'é', v: %s, z: 1}".formatted(stored))
                .search("{knn: {field: 'v', query_vector: %s}}".formatted(asked))
                .at("/hits/hits/0");
        assertThat(hit.get("_score").asDouble()).isCloseTo(score, within(1e-6));
        assertThat(hit.get("_source")).isEqualTo(json("{a: 'é', v: %s, z: 1}".formatted(stored)));
    }

    @Test
    void leavesVectorsOutOfTheSourceWhenAsked() {
        JsonNode hit = PLACES.search("{query: {ids: {values: '1'}}, _source: {exclude_vectors: true}, fields: ['at']}")
                .at("/hits/hits/0");
        assertThat(hit.get("_source")).isEqualTo(json("{kind: 'b', name: 'grey wolf'}"));
        assertThat(hit.at("/fields/at")).isEqualTo(json("[1.0, 0.0]"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            [1, 2, 3]   | different number of dimensions [3]
            [0, 0]      | zero magnitude
            [1, 1e39]   | NaN or infinite
            'f8AAAD+AAAA=' | NaN or infinite
            [1, 'a']    | one array of numbers
            [[1, 2]]    | one array of numbers
            """)
    void refusesAFaultyVectorInADocumentAndInASearch(String vector, String reason) {
        String mapping = "{v: {type: 'dense_vector', dims: 2}}";
        assertThatThrownBy(() -> TestCollection.of(mapping, "{v: %s}".formatted(vector)))
                .hasMessageContaining("[v]")
                .hasMessageContaining(reason);
        assertThatThrownBy(() -> TestCollection.of(mapping, "{v: [1, 1]}")
                        .search("{knn: {field: 'v', query_vector: %s}}"
                                .formatted(vector.replace("[[1, 2]]", "[[1], 2]"))))
                .hasMessageContaining(reason);
    }

    @Test
    void takesALongArrayOfDecimalsForAVector() {
        TestCollection dynamic = TestCollection.of(
                "{}",
                "{short: %s, long: %s, matrix: [%2$s]}"
                        .formatted(Collections.nCopies(127, 0.5), Collections.nCopies(1536, 0.5)));
        assertThat(dynamic.mapping().fields())
                .extracting(MappedField::type)
                .containsExactly("dense_vector", "float", "float");
        assertThat(dynamic.find("{knn: {field: 'long', query_vector: %s}}".formatted(Collections.nCopies(1536, 1))))
                .containsExactly(0);
    }

    @Test
    void scoresSparseVectorsByTheirProduct() {
        JsonNode answer = TestCollection.of(
                        "{t: {type: 'sparse_vector'}}", "{t: {a: 1, 'b.c': 2}}", "{t: {a: 4}}", "{t: {d: 1}}")
                .searchOnAnyLayout("{query: {sparse_vector: {field: 't', query_vector: {a: 0.5, 'b.c': 3}}}}");
        assertThat(answer.at("/hits/hits").findValues("_score"))
                .extracting(JsonNode::asFloat)
                .containsExactly(6.5f, 2f);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        float | cosineSimilarity(params.q, 'v') + 1.0 | 1.6
        float | dotProduct(params.q, doc['v'])        | 6
        float | l1norm(params.q, 'v')                 | 5
        float | l2norm([0, 0], 'v')                   | 5
        byte  | doc['v'].vectorValue[1] * doc['v'].magnitude | 20
        bit   | hamming(params.q, 'v')                | 2
        """)
    void scriptsMeasureVectors(String element, String source, double score) {
        JsonNode answer = TestCollection.of(
                        "{v: {type: 'dense_vector', element_type: '%s', index: false}}".formatted(element),
                        "{v: [3, 4]}",
                        "{}")
                .searchOnAnyLayout(
                        "{query: {script_score: {query: {match_all: {}}, script: {source: \"doc['v'].size() == 0 ? 0 : %s\", params: {q: [2, 0]}}}}}"
                                .formatted(source));
        assertThat(answer.at("/hits/max_score").asDouble()).isCloseTo(score, within(1e-6));
    }

    @Test
    void aSideSearchSeesTheRuntimeFieldsOfItsSearch() {
        assertThat(ids(PLACES.search("""
   {runtime_mappings: {loud: {type: 'keyword', script: "emit(doc['kind'].value.toUpperCase())"}}, sort: '_seq_no', knn: %s}""".formatted(near("k: 1, filter: {term: {loud: 'B'}}")))))
                .containsExactly(1);
    }
}
