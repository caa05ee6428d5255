package io.cleave.engine.schema.mapping;

import static io.cleave.engine.TestCollection.json;
import static io.cleave.engine.TestCollection.object;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cleave.engine.TestCollection;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class ConstantKeywordFieldTest {
    private static final String FIELDS =
            "{level: {type: 'constant_keyword', value: 'debug'}, first: {type: 'constant_keyword'}, never: {type: 'constant_keyword'}}";
    private static final TestCollection LOGS = TestCollection.of(FIELDS, "{}", "{level: 'debug', first: 'web'}");

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
        {term: {level: 'debug'}}; [0, 1]
        {terms: {level: ['info']}}; []
        {match: {first: 'web'}}; [0, 1]
        {wildcard: {level: 'd*g'}}; [0, 1]
        {range: {level: {gt: 'e'}}}; []
        {exists: {field: 'level'}}; [0, 1]
        {exists: {field: 'never'}}; []
        """)
    void everyDocumentHasTheValue(String query, String expected) {
        assertThat(LOGS.find(query)).hasToString(expected);
    }

    @Test
    void sortsAggregatesAndShowsIt() {
        JsonNode answer = LOGS.searchOnAnyLayout(
                "{sort: ['level', '_seq_no'], docvalue_fields: ['first', 'never'], aggs: {a: {terms: {field: 'level'}}}}");
        assertThat(answer.at("/hits/hits/0/sort")).isEqualTo(json("['debug', 0]"));
        assertThat(answer.at("/hits/hits/0/fields")).isEqualTo(json("{first: ['web']}"));
        assertThat(answer.at("/aggregations/a/buckets")).isEqualTo(json("[{key: 'debug', doc_count: 2}]"));
    }

    @Test
    void refusesAnotherValue() {
        assertThatThrownBy(() -> TestCollection.of(FIELDS, "{first: 'web'}", "{first: 'db'}"))
                .hasMessageContaining("[web], but got [db]");
        assertThatThrownBy(() -> LOGS.mapping()
                        .extendedBy(object("{properties: {first: {type: 'constant_keyword', value: 'db'}}}")))
                .hasMessageContaining("Cannot update parameter [value]");
    }
}
