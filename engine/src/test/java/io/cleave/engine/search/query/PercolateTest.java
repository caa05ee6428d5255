package io.cleave.engine.search.query;

import static io.cleave.engine.TestCollection.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cleave.engine.TestCollection;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class PercolateTest {
    private static final String FIELDS =
            "{q: {type: 'percolator'}, t: {type: 'text'}, n: {type: 'long'}, parts: {type: 'nested', properties: {k: {type: 'keyword'}}}}";
    private static final TestCollection ALERTS = TestCollection.of(
            FIELDS,
            "{q: {match: {t: 'red fox'}}}",
            "{q: {range: {n: {gt: 5}}}}",
            "{q: {bool: {must: {match_phrase: {t: 'lazy dog'}}, must_not: {term: {n: 1}}}}}",
            "{q: {nested: {path: 'parts', query: {term: {'parts.k': 'a'}}}}}",
            "{q: {match: {later: 'x'}}}",
            "{later: 'x', n: 9}");

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
        document: {t: 'a fox and a lazy dog'}; [0, 2]
        document: {t: 'lazy dog', n: 1, unknown: 1}; []
        document: {t: 'a lazy hen'}; []
        documents: [{t: 'lazy'}, {t: 'dog'}]; []
        documents: [{n: 6}, {parts: [{k: 'b'}, {k: 'a'}]}]; [1, 3]
        index: 'test', id: 5; [1, 4]
        """)
    void findsTheQueriesThatMatch(String documents, String expected) {
        assertThat(ALERTS.find("{percolate: {field: 'q', %s}}".formatted(documents)))
                .hasToString(expected);
    }

    @Test
    void aHitShowsWhichDocumentsMatchedAndWhere() {
        JsonNode hit = ALERTS.searchOnAnyLayout(
                        "{query: {percolate: {field: 'q', documents: [{t: 'hen'}, {t: 'a fox'}]}}, highlight: {fields: {t: {}}}}")
                .at("/hits/hits/0");
        assertThat(hit.get("fields")).isEqualTo(json("{_percolator_document_slot: [1]}"));
        assertThat(hit.get("highlight")).isEqualTo(json("{'1_t': ['a <em>fox</em>']}"));
        assertThat(hit.get("_score").asDouble()).isPositive();
    }

    @Test
    void aFaultyQueryIsNotStored() {
        assertThatThrownBy(() -> TestCollection.of(FIELDS, "{q: {term: {n: 'many'}}}"))
                .hasMessageContaining("is not a number");
    }
}
