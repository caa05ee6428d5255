package io.cleave.node.rest.search;

import static io.cleave.node.rest.search.SearchCluster.SHARED;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class AnalyzeEndpointTest {
    @Test
    void analysesWithAChainFromTheRequest() {
        JsonNode answer = SHARED.call(
                "POST /_analyze",
                "{text: '<p>Cafés & TV</p>', char_filter: ['html_strip', {type: 'mapping', mappings: ['& => and']}], tokenizer: 'standard',"
                        + " filter: ['lowercase', 'asciifolding', 'stop', {type: 'synonym_graph', synonyms: ['tv => television']}, {type: 'snowball', language: 'English'}]}");
        assertThat(answer.findValuesAsString("token")).containsExactly("cafe", "televis");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '"',
            value = {"'edge_ngram'; [f]", "{type: 'edge_ngram'}; [f, fo]"})
    void edgeGramsAreShorterWhenTheFilterIsOnlyNamed(String filter, String expected) {
        JsonNode answer =
                SHARED.call("POST /_analyze", "{tokenizer: 'standard', filter: [%s], text: 'fox'}".formatted(filter));

        assertThat(answer.findValuesAsString("token")).hasToString(expected);
    }
}
