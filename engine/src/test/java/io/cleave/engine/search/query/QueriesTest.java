package io.cleave.engine.search.query;

import static io.cleave.engine.TestCollection.ids;
import static io.cleave.engine.TestCollection.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.cleave.engine.TestCollection;
import io.cleave.model.error.CleaveException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class QueriesTest {
    private static final TestCollection PETS = TestCollection.of(
            "{title: {type: 'text', copy_to: 'all'}, body: {type: 'text', analyzer: 'english', copy_to: 'all'}, tag: {type: 'keyword', normalizer: 'lowercase'}, ip: {type: 'ip'}, weight: {type: 'float'}}",
            List.of(
                    "{title: 'Quick brown fox', body: 'It jumps over dogs', tag: 'Wild', ip: '10.0.0.1', weight: 0.1, born: '2020-03-01T23:30:00Z', tame: false, legs: 4}",
                    "{title: 'Lazy dog', body: 'A brown <b> dog sleeping. Nothing wakes it.', tag: 'home', ip: '10.1.0.1', weight: 20, born: '2021-01-15', tame: true, legs: 4}",
                    "{title: ['Brown', 'fox terrier'], ip: '::1', weight: 7.5, 'owner.name': 'Ann', legs: 3}"));

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
            {match: {body: 'jumping'}}; [0]
            {match: {all: {query: 'fox dogs', operator: 'and'}}}; [0]
            {match: {title: {query: 'quick brown dog', minimum_should_match: '67%'}}}; [0]
            {match: {title: {query: 'quikc', fuzziness: 'AUTO'}}}; [0]
            {match: {body: {query: 'the', zero_terms_query: 'all'}}}; [0, 1, 2]
            {match: {legs: {query: 'many', lenient: true}}}; []
            {match_phrase: {title: 'brown fox'}}; [0]
            {match_phrase: {title: {query: 'quick fox', slop: 1}}}; [0]
            {match_phrase_prefix: {title: 'fox te'}}; [2]
            {match_bool_prefix: {title: 'nothing la'}}; [1]
            {multi_match: {query: 'brown', fields: ['title^2', 'bod*']}}; [0, 1, 2]
            {multi_match: {query: 'ann terrier', type: 'cross_fields', operator: 'and', fields: ['title', 'owner.name']}}; [2]
            {term: {tag: 'WILD'}}; [0]
            {term: {weight: 0.1}}; [0]
            {term: {legs: 3.5}}; []
            {term: {ip: '10.0.0.0/16'}}; [0]
            {term: {born: '2020-03-01'}}; [0]
            {term: {tame: true}}; [1]
            {term: {'owner.name.keyword': {value: 'aNN', case_insensitive: true}}}; [2]
            {terms: {legs: [3, 1e30], boost: 2}}; [2]
            {terms: {_id: ['0', '2']}}; [0, 2]
            {range: {born: {gte: '2020-03-02', lte: '2020-03-02', time_zone: '+01:00'}}}; [0]
            {range: {born: {gt: '2019-06-01||+1y/y', lt: 'now'}}}; [1]
            {range: {legs: {gt: -1e300, lt: 4}}}; [2]
            {range: {ip: {gt: '10.0.0.1'}}}; [1]
            {exists: {field: 'owner'}}; [2]
            {prefix: {tag: 'Wi'}}; [0]
            {wildcard: {title: 't?rr*'}}; [2]
            {regexp: {tag: 'h.m[a-e]'}}; [1]
            {fuzzy: {title: 'lasy'}}; [1]
            {dis_max: {queries: [{ids: {values: ['1']}}, {constant_score: {filter: {term: {legs: 3}}}}]}}; [1, 2]
            {function_score: {field_value_factor: {field: 'weight'}, min_score: 7}}; [1, 2]
            {query_string: {query: 'ann OR (legs:>3 AND -tag:wild)'}}; [1, 2]
            {query_string: {query: 'title:QUI* weight:[7 TO 8}'}}; [0, 2]
            {query_string: {query: 'title:lasy~ _exists_:owner title:/qu.*x/'}}; [1, 2]
            {query_string: {query: 'brown fox', default_field: 'title', default_operator: 'AND'}}; [0, 2]
            {simple_query_string: {query: 'brown + -terr* | (((', fields: ['title']}}; [0]
            """)
    void finds(String query, String expected) {
        assertThat(ids(PETS.search("{query: %s, sort: '_doc'}".formatted(query))))
                .hasToString(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
            {query: {sounds_like: {}}}; unknown query [sounds_like]
            {query: {match: {title: {query: 'a', cutoff: 1}}}}; does not support [cutoff]
            {query: {term: {legs: 'many'}}}; [many] is not a number
            {query: {term: {legs: 1, tag: 'a'}}}; exactly one field
            {query: {prefix: {legs: '1'}}}; only use prefix queries on keyword and text
            {query: {regexp: {tag: '[ab]*a[ab]{200}'}}}; failed to create query
            {query: {query_string: {query: 'a AND ('}}}; Failed to parse query
            {query: {match: {title: {query: 'a', boost: -1}}}}; boost
            {query: {prefix: {_source: '1'}}}; [_source] cannot be searched
            {ext: {plugin: {}}}; [ext] does not support [plugin]
            {sort: 'title'}; use a keyword field instead
            {sort: 'absent'}; No mapping found for [absent]
            {from: 9999, size: 2}; Result window is too large
            {aggs: {a: {terms: {field: 'title'}}}}; use a keyword field instead
            {aggs: {a: {terms: {field: 'tag', order: {b: 'asc'}}}}}; no aggregation named [b]
            {aggs: {a: {date_histogram: {field: 'born', fixed_interval: '1s'}}}}; too many buckets
            """)
    void refuses(String body, String reason) {
        assertThatThrownBy(() -> PETS.search(body))
                .hasMessageContaining(reason)
                .isInstanceOfSatisfying(
                        CleaveException.class,
                        failure -> assertThat(failure.code().status()).isEqualTo(400));
    }

    @Test
    void refusesQueriesPastTheLimits() {
        assertThatThrownBy(() -> PETS.search(
                        "{query: %s{match_all: {}}%s}".formatted("{bool: {must: ".repeat(31), "}}".repeat(31))))
                .hasMessageContaining("depth");
        assertThatThrownBy(() -> PETS.search("{query: {match: {title: '%s'}}}".formatted("a ".repeat(5000))))
                .hasMessageContaining("too many clauses");
        assertThatThrownBy(() -> PETS.search("{query: {query_string: {query: '%s'}}}".formatted("(".repeat(50_000))))
                .hasMessageContaining("nest");
        assertThatThrownBy(() -> PETS.search("{query: {simple_query_string: {fields: 'tag', query: '%s'}}}"
                        .formatted("a | b + ".repeat(5000))))
                .hasMessageContaining("nest");
    }

    @Test
    void scoresByBm25WithTheFactorOfElasticsearch() {
        double idf = Math.log(1 + (3 - 1 + 0.5) / (1 + 0.5));
        double expected = 2.2 * idf / (1 + 1.2 * (0.25 + 0.75 * 2 / (8 / 3.0)));
        JsonNode hits =
                PETS.search("{query: {match: {title: 'lazy'}}, explain: true}").get("hits");
        assertThat(Stream.of("/max_score", "/hits/0/_score", "/hits/0/_explanation/value"))
                .allSatisfy(path -> assertThat(hits.at(path).asDouble()).isCloseTo(expected, within(1e-6)));
    }

    @Test
    void aTermThatIsCommonElsewhereStillCountsInARareField() {
        TestCollection shapes = TestCollection.of(
                "{}", List.of("{colour: 'red'}", "{colour: 'red', shape: 'red box with a lid'}", "{colour: 'red'}"));
        JsonNode answer = shapes.search(
                "{query: {multi_match: {query: 'red', type: 'cross_fields', fields: ['colour', 'shape^9']}}}");
        assertThat(ids(answer)).containsExactly(1, 0, 2);
    }

    @Test
    void aFuzzyClauseDoesNotInflateTheTotal() {
        List<String> documents = new ArrayList<>(Collections.nCopies(20, "{word: 'cart'}"));
        documents.add("{word: 'card'}");
        TestCollection typos = TestCollection.of("{}", documents);
        String exact = "{term: {word: 'card'}}";
        String fuzzy = "{bool: {must: {fuzzy: {word: 'card'}}, filter: {ids: {values: ['20']}}}}";
        for (String clauses : List.of(exact + "," + fuzzy, fuzzy + "," + exact)) {
            JsonNode answer =
                    typos.search("{size: 1, track_total_hits: 5, query: {bool: {should: [%s]}}}".formatted(clauses));
            assertThat(answer.at("/hits/total")).isEqualTo(json("{value: 1, relation: 'eq'}"));
        }
    }

    @ParameterizedTest
    @CsvSource({"two, 9000", "three, 6000", "two three, 12000", "two three none, 12000"})
    void frequentWordsAreCountedAndRankedAmongDeletedDocuments(String words, int matches) {
        List<String> documents = IntStream.range(0, 18_000)
                .mapToObj(n ->
                        "{n: %d, text: '%s %s'}".formatted(n, n % 2 == 0 ? "two" : "x", n % 3 == 0 ? "three" : "y"))
                .toList();
        TestCollection frequent = TestCollection.of("{text: {type: 'text'}, n: {type: 'integer'}}", documents)
                .resharded(2, true);
        String search = "{query: {match: {text: '%s'}}, track_total_hits: %s, sort: '%s'}";

        for (String sort : List.of("_score", "n")) {
            JsonNode counted = frequent.search(search.formatted(words, true, sort));
            assertThat(counted.at("/hits/total")).isEqualTo(json("{value: %d, relation: 'eq'}".formatted(matches)));
            assertThat(frequent.search(search.formatted(words, matches, sort)).at("/hits/total"))
                    .isEqualTo(counted.at("/hits/total"));
            assertThat(frequent.search(search.formatted(words, matches - 1, sort))
                            .at("/hits/total"))
                    .isEqualTo(json("{value: %d, relation: 'gte'}".formatted(matches - 1)));
            assertThat(ids(counted)).hasSize(10).isEqualTo(ids(frequent.search(search.formatted(words, false, sort))));
        }
    }

    @Test
    void combinesScoreFunctions() {
        JsonNode answer = PETS.search("""
                {query: {function_score: {score_mode: 'sum', boost_mode: 'replace', functions: [
                  {filter: {term: {tame: true}}, weight: 3}, {gauss: {legs: {origin: 4, scale: 1}}}]}}}""");
        assertThat(answer.findValues("_score")).hasToString("[4.0, 1.0, 0.5]");
    }

    @Test
    void showsWhatIsAskedOfAHit() {
        JsonNode hit = PETS.search("""
                {query: {bool: {must: {match: {body: {query: 'dogs sleep', _name: 'words'}}}, filter: {term: {tame: true}}}}, sort: 'weight', track_scores: true,
                 _source: ['t*e'], fields: ['tag', {field: 'born', format: 'yyyy/MM'}], docvalue_fields: ['ip', 'tame'],
                 highlight: {encoder: 'html', fields: {body: {fragment_size: 30}, title: {no_match_size: 2}}}}""").at("/hits/hits/0");
        assertThat(hit.get("_source")).isEqualTo(json("{title: 'Lazy dog', tame: true}"));
        assertThat(hit.get("fields"))
                .isEqualTo(json("{tag: ['home'], born: ['2021/01'], ip: ['10.1.0.1'], tame: [true]}"));
        assertThat(hit.get("highlight"))
                .isEqualTo(json("{body: ['A brown &lt;b&gt; <em>dog</em> <em>sleeping</em>.'], title: ['Lazy']}"));
        assertThat(hit.get("matched_queries")).isEqualTo(json("['words']"));
        assertThat(hit.get("_score").asDouble()).isPositive();
    }

    @Test
    void highlightsPhrasesAndPrefixesInEachValue() {
        String body = "{query: %s, sort: '_doc', highlight: {fields: {title: {number_of_fragments: 0}}}}";
        assertThat(PETS.search(body.formatted("{match_phrase: {title: 'brown fox'}}"))
                        .findValues("highlight"))
                .containsExactly(json("{title: ['Quick <em>brown</em> <em>fox</em>']}"));
        assertThat(PETS.search(body.formatted("{match_phrase_prefix: {title: 'fox te'}}"))
                        .findValues("highlight"))
                .containsExactly(json("{title: ['<em>fox</em> <em>terrier</em>']}"));
    }

    @Test
    void aPostFilterLeavesTheAggregationsAlone() {
        JsonNode answer = PETS.search("{post_filter: {term: {legs: 3}}, aggs: {legs: {sum: {field: 'legs'}}}}");
        assertThat(answer.at("/hits/total/value").asInt()).isOne();
        assertThat(answer.at("/aggregations/legs/value").asDouble()).isEqualTo(11);
    }

    @Test
    void aCollectionCanMakeQueryStringsLenient() {
        TestCollection numbers = TestCollection.of(
                "{'index.query_string.lenient': 'true'}", "{properties: {n: {type: 'long'}}}", List.of("{\"n\": 1}"));

        assertThat(numbers.find("{query_string: {query: 'one OR 1', default_field: 'n'}}"))
                .containsExactly(0);
        assertThatThrownBy(() -> numbers.find("{query_string: {query: 'one', default_field: 'n', lenient: false}}"))
                .hasMessageContaining("one");
    }
}
