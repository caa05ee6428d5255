package io.cleave.engine.search.hit;

import static io.cleave.engine.TestCollection.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.engine.TestCollection;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HitContentTest {
    private static final TestCollection SHOPS = TestCollection.of(
            """
        {name: {type: 'text', fields: {en: {type: 'text', analyzer: 'english'}}}, extra: {enabled: false},
        aisles: {type: 'nested', properties: {open: {type: 'boolean'}, goods: {type: 'nested', properties: {price: {type: 'long'}}}}}}""",
            "{name: 'running with scissors', extra: {a: 1}, aisles: [{open: false, goods: {price: 1}}, {open: true, goods: [{price: 9}, {price: 5}]}]}",
            "{name: 'run', aisles: {open: true, goods: {price: 7}}}");

    @Test
    void nestedFieldsAreGroupedByTheirObjects() {
        assertThat(SHOPS.search("{fields: ['aisles.*', {field: 'extra.*', include_unmapped: true}]}")
                        .at("/hits/hits/0/fields"))
                .isEqualTo(
                        json(
                                "{aisles: [{open: [false], goods: [{price: [1]}]}, {open: [true], goods: [{price: [9]}, {price: [5]}]}], 'extra.a': [1]}"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
        {path: 'aisles.goods'}; [[1], [7]]
        {path: 'aisles', filter: {term: {'aisles.open': true}}, nested: {path: 'aisles.goods'}}; [[5], [7]]
        {path: 'aisles', filter: {term: {'aisles.open': true}}, nested: {path: 'aisles.goods', max_children: 1}}; [[7], [9]]
        """)
    void sortsThroughSeveralLevels(String nested, String expected) {
        assertThat(SHOPS.searchOnAnyLayout("{sort: {'aisles.goods.price': {nested: %s}}}".formatted(nested))
                        .findValues("sort"))
                .containsExactlyElementsOf(json(expected));
    }

    @Test
    void highlightsWhatOtherFieldsMatched() {
        assertThat(SHOPS.search(
                                "{query: {bool: {should: [{match: {name: 'with'}}, {match: {'name.en': 'runs'}}]}}, highlight: {fields: {name: {matched_fields: ['name.en']}}}}")
                        .at("/hits/hits/0/highlight/name/0")
                        .asString())
                .isEqualTo("<em>running</em> <em>with</em> scissors");
    }

    @Test
    void namedQueriesMayShowTheirScores() {
        assertThat(SHOPS.search("{query: {match_all: {_name: 'all', boost: 3}}, include_named_queries_score: true}")
                        .at("/hits/hits/0/matched_queries"))
                .isEqualTo(json("{all: 3.0}"));
    }
}
