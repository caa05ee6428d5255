package io.cleave.engine.schema.mapping;

import static io.cleave.engine.TestCollection.ids;
import static io.cleave.engine.TestCollection.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cleave.engine.TestCollection;
import io.cleave.engine.search.hit.Order;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.lucene.util.BytesRef;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class FieldTypesTest {
    private static final TestCollection ALL = TestCollection.of(
            """
        {seats: {type: 'integer_range'}, when: {type: 'date_range'}, net: {type: 'ip_range'}, at: {type: 'date_nanos'}, big: {type: 'unsigned_long'},
        v: {type: 'version'}, labels: {type: 'flattened'}, release: {type: 'alias', path: 'v'}, rank: {type: 'rank_feature'}, topics: {type: 'rank_features'},
        n: {type: 'byte', ignore_malformed: true}, k: {type: 'keyword', ignore_above: 3}, typed: {type: 'search_as_you_type'},
        t: {type: 'text', fielddata: true, fields: {words: {type: 'token_count', analyzer: 'standard'}}}}""",
            "{seats: {gte: 1, lt: 5}, when: {gte: '2020-01-01'}, net: '10.0.0.0/8', at: '2020-01-01T00:00:00.000000002Z', big: 18446744073709551615, v: '1.10.0', labels: {a: {b: 'x'}, c: [1, 2]}, rank: 8, topics: {sport: 4}, n: 'many', t: 'red fox', typed: 'quick brown fox', k: 'b'}",
            "{seats: [{gt: 4}], net: {gte: '11.0.0.1', lte: '11.0.0.9'}, at: '2020-01-01T00:00:00.000000001Z', big: 7, v: '1.2.0', 'labels.c': 'x', rank: 2, topics: {art: 1}, k: 'long', t: 'a red hen', typed: 'fox brown quick'}",
            "{v: '1.2.0-rc.1', n: 1, k: 'z'}");

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
        {term: {seats: 5}}; [1]
        {range: {seats: {gte: 0, lte: 4, relation: 'within'}}}; [0]
        {range: {seats: {gte: 9, relation: 'contains'}}}; [1]
        {range: {when: {gt: 'now'}}}; [0]
        {term: {net: '10.9.9.9'}}; [0]
        {range: {at: {gt: '2020-01-01T00:00:00.000000001Z'}}}; [0]
        {term: {at: '2020-01-01'}}; [0, 1]
        {script: {script: "doc['at'].size() > 0 && doc['at'].value.nano == 2"}}; [0]
        {range: {big: {gt: 9223372036854775807}}}; [0]
        {range: {big: {gt: -1e300, lte: 7.5}}}; [1]
        {range: {release: {gte: '1.2.0'}}}; [0, 1]
        {prefix: {v: '1.2'}}; [1, 2]
        {match: {v: '1.2.0'}}; [1]
        {term: {labels: 'x'}}; [0, 1]
        {match: {'labels.a.b': 'x'}}; [0]
        {range: {'labels.c': {gt: '2'}}}; [1]
        {wildcard: {'labels.c': '?'}}; [0, 1]
        {exists: {field: 'labels.a.b'}}; [0]
        {rank_feature: {field: 'topics.art', log: {scaling_factor: 2}}}; [1]
        {term: {topics: 'sport'}}; [0]
        {exists: {field: 'rank'}}; [0, 1]
        {term: {_ignored: 'n'}}; [0]
        {exists: {field: '_ignored'}}; [0, 1]
        {term: {'t.words': 3}}; [1]
        {match: {'typed._2gram': 'quick brown'}}; [0]
        {term: {'typed._index_prefix': 'brown q'}}; [1]
        """)
    void finds(String query, String expected) {
        assertThat(ALL.find(query)).hasToString(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
        'release'; [['1.2.0-rc.1'], ['1.2.0'], ['1.10.0']]
        {at: {missing: '2020-01-01'}}; [[1577836800000000000], [1577836800000000001], [1577836800000000002]]
        {at: {numeric_type: 'date'}}, '_seq_no'; [[1577836800000, 0], [1577836800000, 1], [9223372036854775807, 2]]
        {big: {missing: 8}}; [[7], [8], [18446744073709551615]]
        'labels.c'; [['1'], ['x'], [null]]
        {k: {missing: 'm'}}, '_index'; [['b', 'test'], ['m', 'test'], ['z', 'test']]
        't'; [['a'], ['fox'], [null]]
        """)
    void sortsAndGoesOnAfterAHit(String sort, String expected) {
        List<JsonNode> values =
                ALL.searchOnAnyLayout("{sort: [%s]}".formatted(sort)).findValues("sort");
        assertThat(values).containsExactlyElementsOf(json(expected));
        assertThat(ALL.search("{sort: [%s], search_after: %s}".formatted(sort, values.getFirst()))
                        .findValues("sort"))
                .isEqualTo(values.subList(1, 3));
    }

    @Test
    void showsValuesAsTheyWereIndexed() {
        JsonNode hit = ALL.search(
                        "{fields: ['seats', 'when', 'at', 'big', 'release', 'labels.a.b', 'topics', 'n'], size: 1}")
                .at("/hits/hits/0");
        assertThat(hit.get("fields")).isEqualTo(json("""
        {seats: [{gte: 1, lt: 5}], when: [{gte: '2020-01-01T00:00:00.000Z'}], at: ['2020-01-01T00:00:00.000000002Z'],
        big: [18446744073709551615], release: ['1.10.0'], 'labels.a.b': ['x'], topics: [{sport: 4}]}"""));
        assertThat(hit.get("_ignored")).isEqualTo(json("['n']"));
    }

    @Test
    void aggregatesComputedValues() {
        JsonNode found = ALL.searchOnAnyLayout(
                        "{size: 0, aggs: {t: {terms: {field: 't', size: 1}}, c: {terms: {field: 'labels.c'}}, at: {max: {field: 'at'}}}}")
                .get("aggregations");
        assertThat(found.findValuesAsString("key")).containsExactly("red", "1", "2", "x");
        assertThat(found.at("/at/value_as_string").asString()).isEqualTo("2020-01-01T00:00:00.000Z");
        assertThatThrownBy(() -> ALL.search("{aggs: {a: {sum: {field: 'big'}}}}"))
                .hasMessageContaining("only up to");
    }

    @Test
    void aFeatureSaturatesAtTheMeanOfAllShards() {
        assertThat(ALL.searchOnAnyLayout("{query: {rank_feature: {field: 'rank'}}}")
                        .at("/hits/max_score")
                        .asDouble())
                .isBetween(0.666, 0.667);
        TestCollection ranked = TestCollection.of(
                "{rank: {type: 'rank_feature'}}",
                IntStream.rangeClosed(1, 12).mapToObj("{rank: %d}"::formatted).toList());
        assertThat(ids(ranked.searchOnAnyLayout("{query: {rank_feature: {field: 'rank'}}, size: 3}")))
                .containsExactly(11, 10, 9);
    }

    @Test
    void theMappingMayHidePartsOfTheSource() {
        TestCollection hiding = TestCollection.of(
                "{}", "{_source: {includes: ['a.*'], excludes: ['a.c']}}", List.of("{a: {b: 1, c: 2, d: 3}, e: 4}"));
        assertThat(hiding.search("{_source: {excludes: 'a.d'}}").at("/hits/hits/0/_source"))
                .isEqualTo(json("{a: {b: 1}}"));
    }

    @Test
    void whatTheMappingHidesIsShownOnlyIfItIsStored() {
        JsonNode answer = TestCollection.of(
                        "{}",
                        "{dynamic: false, _source: {excludes: ['hidden', 'kept', 'loose', 'labels.b']}, properties: {open: {type: 'text'}, hidden: {type: 'text'}, kept: {type: 'text', store: true}, labels: {type: 'flattened'}}}",
                        List.of("{open: 'x', hidden: 'x', kept: 'x', loose: 'x', labels: {a: 'y', b: 'z'}}"))
                .search("""
        {query: {multi_match: {query: 'x'}}, fields: [{field: '*', include_unmapped: true}], stored_fields: ['kept'], highlight: {fields: {'*': {}}},
         aggs: {s: {significant_text: {field: 'open', source_fields: ['loose'], min_doc_count: 1, script_heuristic: {script: '1'}}}}}""");
        assertThat(answer.at("/hits/hits/0/fields")).isEqualTo(json("{open: ['x'], kept: ['x'], labels: [{a: 'y'}]}"));
        assertThat(answer.at("/hits/hits/0/highlight").propertyNames()).containsExactlyInAnyOrder("open", "kept");
        assertThat(answer.at("/aggregations/s/buckets")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
        {type: 'long_range'}; {gte: 2, lte: 1}; lower end
        {type: 'date_nanos'}; '1969-01-01'; 1970 to 2262
        {type: 'unsigned_long'}; -1; out of range
        {type: 'flattened', depth_limit: 1}; {a: {b: 1}}; depth limit
        {type: 'rank_feature'}; 0; positive
        {type: 'rank_feature'}; [1, 2]; only one value
        {type: 'alias', path: 'other'}; 1; Cannot write to a field alias
        {type: 'alias', path: 'absent'}; 1; Invalid [path]
        """)
    void refuses(String definition, String value, String reason) {
        assertThatThrownBy(() -> TestCollection.of(
                        "{f: %s, other: {type: 'long'}}".formatted(definition), "{f: %s}".formatted(value)))
                .hasMessageContaining(reason);
    }

    @Test
    void aFlattenedLeafKeepsItsSpellingAndItsDottedKey() {
        TestCollection labels = TestCollection.of(
                "{}",
                "{properties: {labels: {type: 'flattened'}}}",
                List.of("{labels: {v: 1.10}}", "{'labels.v': 'urgent'}"));
        assertThat(labels.find("{term: {'labels.v': 'urgent'}}")).containsExactly(1);
        assertThat(labels.search("{fields: ['labels.v']}")
                        .at("/hits/hits/1/fields/labels.v/0")
                        .asString())
                .isEqualTo("urgent");
        assertThat(DocumentParser.parse(labels.mapping(), new BytesRef("{\"labels\": {\"v\": 1.10}}"), false)
                        .document()
                        .block()
                        .getFirst())
                .anyMatch(field -> new BytesRef("1.10").equals(field.binaryValue()));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
    {type: 'date_range'}                   | {gte: 'now-1d', lte: 'now'} | now-1d
    {type: 'integer_range'}                | {lte: 3000000000}           | 3000000000
    {type: 'double_range'}                 | {lte: 'NaN'}                | NaN
    {type: 'integer_range', coerce: false} | {gte: '5'}                  | [5]
    {type: 'long_range', null_value: 1}    | {gte: 5}                    | null_value
    """)
    void aRangeRefusesWhatItsEndsCannotHold(String mapping, String value, String named) {
        assertThatThrownBy(() -> TestCollection.of("{r: %s}".formatted(mapping), "{r: %s}".formatted(value)))
                .hasMessageContaining(named);
    }

    @Test
    void aRangeOfDatesIsSearchedInTheGivenZone() {
        TestCollection stays = TestCollection.of(
                "{r: {type: 'date_range'}}", "{r: {gte: '2023-12-31T15:00:00Z', lte: '2023-12-31T16:00:00Z'}}");
        assertThat(stays.find("{query_string: {query: 'r:2024-01-01', time_zone: '+10:00'}}"))
                .containsExactly(0);
        assertThat(stays.find("{query_string: {query: 'r:2024-01-01'}}")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"date_nanos", "unsigned_long"})
    void anIndexIsSortedByExactValues(String type) {
        TestCollection sorted = TestCollection.of(
                "{'index.sort.field': 't'}",
                "{properties: {t: {type: '%s'}}}".formatted(type),
                List.of("{t: 300}", "{}", "{t: 100}"));
        assertThat(TestCollection.ids(sorted.search("{sort: '_doc'}"))).containsExactly(2, 0, 1);
        assertThat(TestCollection.ids(sorted.search("{sort: 't', track_total_hits: false}")))
                .containsExactly(2, 0, 1);
    }

    @Test
    void anUnsignedNumberIsNotMergedWithAnotherType() {
        List<Mapping> mixed = Stream.of("long", "unsigned_long")
                .map(type ->
                        TestCollection.of("{n: {type: '%s'}}".formatted(type)).mapping())
                .toList();
        assertThatThrownBy(() -> Order.parse(List.of("n")).requireComparable(mixed))
                .hasMessageContaining("[long, unsigned_long]");
    }
}
