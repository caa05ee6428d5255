package io.cleave.engine.search.query;

import static io.cleave.engine.TestCollection.ids;
import static io.cleave.engine.TestCollection.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cleave.engine.TestCollection;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Metadata fields, long wildcard values, fields without an index, and highlights of nested ones. */
class UnusualFieldsTest {
    private static final String TRACE = "Error: " + "at é.call(X.java)/".repeat(2300);

    private static final TestCollection UNUSUAL = TestCollection.of(
                    """
                {w: {type: 'wildcard'}, bare: {type: 'keyword', index: false}, title: {type: 'text'},
                 notes: {type: 'nested', properties: {t: {type: 'text'}, tags: {type: 'nested', properties: {k: {type: 'keyword'}}}}}}""",
                    List.of(
                            "{w: '%sdisk', bare: 'apple', title: 'big dog', notes: [{t: 'quick fox', tags: {k: 'red'}}, {t: 'slow hen'}]}"
                                    .formatted(TRACE),
                            "{w: ['short', '%snetwork', 'Other %s'], bare: 'pear'}".formatted(TRACE, TRACE),
                            "{w: 'Error: disk'}",
                            "{}"))
            .resharded(2, false);

    private static String found(String query) {
        return ids(UNUSUAL.search("{query: %s}".formatted(query.replace("TRACE", TRACE)))).stream()
                .sorted()
                .map(String::valueOf)
                .collect(Collectors.joining());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {prefix: {_index: 'te'}} | 0123
            {prefix: {_index: 'es'}} | ""
            {wildcard: {_index: 't?s*'}} | 0123
            {regexp: {_index: 't.*t'}} | 0123
            {term: {_index: {value: 'TEST', case_insensitive: true}}} | 0123
            {query_string: {query: '_index:*est AND _seq_no:>1'}} | 23
            {simple_query_string: {query: '2', fields: ['_id']}} | 2
            {multi_match: {query: '1', fields: ['_id', 'title']}} | 1
            {range: {_seq_no: {gte: 1, lt: 3}}} | 12
            {terms: {_seq_no: [0, 3]}} | 03
            {term: {_version: 1}} | 0123
            {range: {_primary_term: {gt: 1}}} | ""
            {range: {_id: {gt: '1'}}} | 23
            {prefix: {_id: '3'}} | 3
            {exists: {field: '_routing'}} | ""
            {term: {w: 'TRACEdisk'}} | 0
            {terms: {w: ['TRACEnetwork', 'TRACE']}} | 1
            {match: {w: 'TRACEdisk'}} | 0
            {wildcard: {w: '*disk'}} | 02
            {wildcard: {w: {value: 'error*NETWORK', case_insensitive: true}}} | 1
            {wildcard: {w: '*...*'}} | ""
            {regexp: {w: '.*(network){1}'}} | 1
            {prefix: {w: 'Other Error'}} | 1
            {range: {w: {gt: 'Error: a', lt: 'Error: b'}}} | 01
            {query_string: {query: 'w:*work'}} | 1
            {exists: {field: 'w'}} | 012
            {fuzzy: {bare: 'aple'}} | 0
            {match: {bare: {query: 'peer', fuzziness: 1}}} | 1
            {match_bool_prefix: {bare: 'app'}} | 0
            {query_string: {query: 'bare:pe*', analyze_wildcard: true}} | 1
            """)
    void finds(String query, String expected) {
        assertThat(found(query)).isEqualTo(expected);
    }

    @Test
    void longValuesAreCountedApartAndFetchedWhole() {
        JsonNode answer = UNUSUAL.search("""
                {query: {wildcard: {w: '*/disk'}}, docvalue_fields: ['w'], fields: ['w'], highlight: {fields: {w: {}}}}""");

        assertThat(answer.at("/hits/hits/0/fields/w/0").asString()).isEqualTo(TRACE + "disk");
        assertThat(answer.at("/hits/hits/0/highlight/w/0").asString()).isEqualTo("<em>" + TRACE + "disk</em>");
        assertThat(UNUSUAL.search("{aggs: {a: {terms: {field: 'w'}}}}").at("/aggregations/a/buckets"))
                .hasSize(5);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{term: {w: 'short'}}",
                "{term: {w: 'TRACEnetwork'}}",
                "{bool: {should: [{term: {w: 'short'}}, {prefix: {w: 'Other'}}, {match_phrase: {title: 'big cat'}}]}}"
            })
    void aLongValueFailsNoHighlight(String query) {
        assertThat(ids(UNUSUAL.search(
                        "{query: %s, highlight: {fields: {'*': {}}}}".formatted(query.replace("TRACE", TRACE)))))
                .containsExactly(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"docvalue_fields", "fields"})
    void metadataIsFetchedByName(String option) {
        assertThat(UNUSUAL.search(
                                "{query: {ids: {values: [2]}}, %s: ['_id', '_index', '_seq_no', '_version', '_routing']}"
                                        .formatted(option))
                        .at("/hits/hits/0/fields"))
                .isEqualTo(json("{_id: ['2'], _index: ['test'], _seq_no: [2], _version: [1]}"));
        assertThatThrownBy(() -> UNUSUAL.search("{%s: ['_source']}".formatted(option)))
                .hasMessageContaining("[_source] cannot be fetched");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {nested: {path: 'notes', query: {match: {'notes.t': 'fox'}}}} | {'notes.t': ['quick <em>fox</em>']}
            {nested: {path: 'notes', query: {match_phrase: {'notes.t': 'slow hen'}}}} | {'notes.t': ['<em>slow</em> <em>hen</em>']}
            {nested: {path: 'notes', query: {nested: {path: 'notes.tags', query: {prefix: {'notes.tags.k': 'r'}}}}}} | {'notes.tags.k': ['<em>red</em>']}
            {function_score: {weight: 2, query: {nested: {path: 'notes', query: {fuzzy: {'notes.t': 'fix'}}}}}} | {'notes.t': ['quick <em>fox</em>']}
            {bool: {must: {match: {title: 'dog'}}, must_not: {nested: {path: 'notes', query: {match: {'notes.t': {query: 'fox hen', operator: 'and'}}}}}}} | {title: ['big <em>dog</em>']}
            """)
    void aHighlightLooksInsideNestedQueries(String query, String expected) {
        assertThat(UNUSUAL.search("{query: %s, highlight: {fields: {'*': {}}}}".formatted(query))
                        .at("/hits/hits/0/highlight"))
                .isEqualTo(json(expected));
    }
}
