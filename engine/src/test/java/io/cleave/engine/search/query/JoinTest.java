package io.cleave.engine.search.query;

import static io.cleave.engine.TestCollection.ids;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cleave.engine.TestCollection;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class JoinTest {
    private static final String FIELDS =
            "{j: {type: 'join', relations: {question: 'answer', answer: 'vote'}}, who: {type: 'keyword'}}";
    private static final TestCollection FORUM = TestCollection.of(
            FIELDS,
            "{j: 'question', who: 'ann'}",
            "{j: {name: 'question'}, who: 'bob'}",
            "{_routing: '0', j: {name: 'answer', parent: 0}, who: 'bob', n: 2}",
            "{_routing: '0', j: {name: 'answer', parent: 0}, who: 'ann', n: 3}",
            "{_routing: '1', j: {name: 'answer', parent: 1}, who: 'ann', n: 4}",
            "{_routing: '0', j: {name: 'vote', parent: 2}}",
            "{_routing: 'elsewhere', j: {name: 'answer', parent: 1}, who: 'eve', n: 0}");

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
        {has_child: {type: 'answer', query: {term: {who: 'bob'}}}}; [0]
        {has_child: {type: 'answer', query: {match_all: {}}, max_children: 1}}; [1]
        {has_child: {type: 'answer', query: {has_child: {type: 'vote', query: {match_all: {}}}}}}; [0]
        {has_child: {type: 'answer', query: {term: {who: 'eve'}}}}; []
        {has_parent: {parent_type: 'question', query: {term: {who: 'bob'}}}}; [4]
        {has_parent: {parent_type: 'answer', query: {match_all: {}}}}; [5]
        {parent_id: {type: 'answer', id: 0}}; [2, 3]
        {has_child: {type: 'other', query: {match_all: {}}, ignore_unmapped: true}}; []
        """)
    void finds(String query, String expected) {
        assertThat(FORUM.find(query)).hasToString(expected);
    }

    @Test
    void scoresByChildrenAndShowsThem() {
        JsonNode answer = FORUM.searchOnAnyLayout(
                "{query: {has_child: {type: 'answer', score_mode: 'sum', inner_hits: {size: 1}, query: {function_score: {field_value_factor: {field: 'n'}}}}}}");
        assertThat(answer.at("/hits/hits/0/_score").asDouble()).isEqualTo(5);
        assertThat(ids(answer.at("/hits/hits/0/inner_hits/answer"))).containsExactly(3);
        assertThat(answer.at("/hits/hits/0/inner_hits/answer/hits/total/value").asInt())
                .isEqualTo(2);
        assertThat(ids(FORUM.search(
                                "{query: {has_parent: {parent_type: 'answer', query: {match_all: {}}, inner_hits: {}}}}")
                        .at("/hits/hits/0/inner_hits/answer")))
                .containsExactly(2);
    }

    @Test
    void relativesOutsideAFilterDoNotCount() {
        assertThat(FORUM.filteredBy("{term: {who: 'ann'}}")
                        .find("{has_child: {type: 'answer', query: {term: {who: 'bob'}}}}"))
                .isEmpty();
    }

    @Test
    void aChildNeedsRouting() {
        assertThatThrownBy(() -> TestCollection.of(FIELDS, "{j: {name: 'answer', parent: 1}}"))
                .hasMessageContaining("[routing] is missing");
    }
}
