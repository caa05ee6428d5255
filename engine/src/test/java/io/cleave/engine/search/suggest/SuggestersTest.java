package io.cleave.engine.search.suggest;

import static io.cleave.engine.TestCollection.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cleave.engine.TestCollection;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class SuggestersTest {
    private static final TestCollection BOOKS = TestCollection.of(
            """
            {'index.analysis.filter.grams.type': 'shingle', 'index.analysis.filter.grams.max_shingle_size': 3,
             'index.analysis.analyzer.grams.tokenizer': 'standard', 'index.analysis.analyzer.grams.filter': ['lowercase', 'grams']}""",
            """
            {properties: {title: {type: 'text', fields: {grams: {type: 'text', analyzer: 'grams'}}}, shelf: {type: 'keyword'},
              start: {type: 'completion'},
              placed: {type: 'completion', contexts: [{name: 'shelf', type: 'category', path: 'shelf'}, {name: 'near', type: 'geo', precision: 4}]}}}""",
            List.of(
                    "{title: 'noble warriors', shelf: 'a', start: [{input: 'Noble warriors', weight: 5}, {input: 'Nobles', weight: 4}], placed: 'Noble'}",
                    "{title: 'nobel prize', shelf: 'a', start: {input: 'Nobel prize', weight: 3}, placed: {input: 'Nobel', contexts: {near: '52.2,4.5'}}}",
                    "{title: 'the nobel prize winners', shelf: 'b', start: {input: 'Nobel prize', weight: 2}, placed: 'Nobody'}",
                    "{title: 'a novel', shelf: 'secret', start: {input: ['Novel', '123'], weight: 9}}"));

    private static JsonNode options(TestCollection collection, String suggester) {
        String body = "{suggest: {s: %s}, _source: false}".formatted(suggester);
        JsonNode options = collection.searchOnAnyLayout(body).at("/suggest/s/0/options");
        assertThat(collection
                        .resharded(3, true)
                        .search(body)
                        .at("/suggest/s/0/options")
                        .findValuesAsString("text"))
                .as("after a split")
                .isEqualTo(options.findValuesAsString("text"));
        return options;
    }

    private static List<String> texts(String suggester) {
        return options(BOOKS, suggester).findValuesAsString("text");
    }

    @Test
    void suggestsTermsByLikenessAndThenByTheirCountInAllShards() {
        assertThat(options(BOOKS, "{text: 'Nodel', term: {field: 'title', size: 2}}"))
                .isEqualTo(json("[{text: 'nobel', score: 0.8, freq: 2}, {text: 'novel', score: 0.8, freq: 1}]"));
        assertThat(texts("{text: 'novel', term: {field: 'title'}}")).isEmpty();
        assertThat(texts("{text: 'novel', term: {field: 'title', suggest_mode: 'popular'}}"))
                .containsExactly("nobel");
        assertThat(texts("{text: 'novel', term: {field: 'title', suggest_mode: 'always'}}"))
                .containsExactly("nobel", "noble");
    }

    @Test
    void choosesAmongSpellingsByTheWordsAroundThem() {
        String phrase =
                "{text: '%s', phrase: {field: 'title.grams', size: 1, highlight: {pre_tag: '<', post_tag: '>'}, direct_generator: [{field: 'title', suggest_mode: 'always', max_term_freq: 5}]}}";
        assertThat(options(BOOKS, phrase.formatted("noble prize")).findValuesAsString("highlighted"))
                .containsExactly("<nobel> prize");
        assertThat(texts(phrase.formatted("nobel warriors"))).containsExactly("noble warriors");
        assertThat(texts(phrase.formatted("nobel prize"))).isEmpty();
    }

    @Test
    void completesWithTheHeaviestInputOfEachDocument() {
        assertThat(texts("{prefix: 'nob', completion: {field: 'start'}}"))
                .containsExactly("Noble warriors", "Nobel prize", "Nobel prize");
        assertThat(texts("{prefix: 'no', completion: {field: 'start', skip_duplicates: true, size: 3}}"))
                .containsExactly("Novel", "Noble warriors", "Nobel prize");
        assertThat(texts("{prefix: 'nuvel', completion: {field: 'start', fuzzy: {fuzziness: 1}}}"))
                .containsExactly("Novel");
        assertThat(texts("{regex: 'no[v-z]', completion: {field: 'start'}}")).containsExactly("Novel");
    }

    @Test
    void completesWithinContexts() {
        JsonNode boosted = options(
                BOOKS,
                "{prefix: 'nob', completion: {field: 'placed', contexts: {shelf: ['a', {context: 'b', boost: 3}]}}}");
        assertThat(boosted.findValuesAsString("text")).containsExactly("Nobody", "Nobel", "Noble");
        assertThat(boosted.at("/0/contexts")).isEqualTo(json("{shelf: ['b']}"));
        assertThat(texts("{prefix: 'nob', completion: {field: 'placed', contexts: {near: {lat: 52.21, lon: 4.51}}}}"))
                .containsExactly("Nobel");
        assertThatThrownBy(() -> texts("{prefix: 'nob', completion: {field: 'placed'}}"))
                .hasMessageContaining("Missing mandatory contexts");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{text: 'novels', term: {field: 'title', max_edits: 1}}",
                "{text: 'a novels', phrase: {field: 'title', direct_generator: [{field: 'title', max_edits: 1}]}}",
                "{prefix: 'nov', completion: {field: 'start'}}"
            })
    void suggestsNothingFromOutsideTheFilterOfAnAlias(String suggester) {
        assertThat(texts(suggester)).isNotEmpty();
        assertThat(options(BOOKS.filteredBy("{terms: {shelf: ['a', 'b']}}"), suggester))
                .isEmpty();
    }

    @Test
    void triesEachPhraseInAQuery() {
        String phrase =
                "{text: 'nodel', phrase: {field: 'title', collate: {query: {source: {query_string: {query: '{{suggestion}} AND shelf:{{shelf}}'}}}, params: {shelf: 'b'}, prune: %s}}}";
        assertThat(texts(phrase.formatted(false))).containsExactly("nobel");
        assertThat(options(BOOKS, phrase.formatted(true)).findValuesAsString("collate_match"))
                .startsWith("true", "false");
    }

    @Test
    void aCommonWordIsCorrectedInNoMode() {
        String term = "{text: 'nobel', term: {field: 'title', suggest_mode: 'always', max_term_freq: %d}}";
        assertThat(texts(term.formatted(1))).isEmpty();
        assertThat(texts(term.formatted(5))).contains("noble");
    }
}
