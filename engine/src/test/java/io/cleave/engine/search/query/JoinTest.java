package io.cleave.engine.search.query;

import static io.cleave.engine.TestCollection.ids;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cleave.engine.TestCollection;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SortedSet;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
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

    /** A core looks relatives up by their keys at first, and later in arrays. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void repeatedJoinsKeepTheirAnswers(boolean unsettled) {
        Random random = new Random(7);
        List<String> documents = new ArrayList<>(Collections.nCopies(20, "{j: 'question', notes: [{a: 1}]}"));
        SortedSet<Integer> answered = new TreeSet<>();
        List<Integer> answers = new ArrayList<>();
        while (documents.size() < 80) {
            int parent = random.nextInt(25);
            boolean astray = random.nextInt(5) == 0;
            if (parent < 20 && !astray) {
                answered.add(parent);
                answers.add(documents.size());
            }
            documents.add("{_routing: '%d', j: {name: 'answer', parent: %d}}".formatted(astray ? 99 : parent, parent));
        }
        TestCollection forum = TestCollection.of(
                        "{j: {type: 'join', relations: {question: 'answer'}}, notes: {type: 'nested'}}", documents)
                .resharded(2, unsettled);

        for (int round = 0; round < 4; round++) {
            String search = "{size: 99, query: {%s, query: {match_all: {}}}}}";
            JsonNode counts =
                    forum.search("{aggs: {down: {children: {type: 'answer'}}, up: {parent: {type: 'answer'}}}}");

            assertThat(ids(forum.search(search.formatted("has_child: {type: 'answer'"))))
                    .containsExactlyInAnyOrderElementsOf(answered);
            assertThat(ids(forum.search(search.formatted("has_parent: {parent_type: 'question'"))))
                    .containsExactlyInAnyOrderElementsOf(answers);
            assertThat(counts.at("/aggregations/down/doc_count").asInt()).isEqualTo(answers.size());
            assertThat(counts.at("/aggregations/up/doc_count").asInt()).isEqualTo(answered.size());
        }
    }

    /** The child is alone in its segment, so only its own shard keeps that, while the parent's is shared. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4})
    void aFamilyStaysTogetherAfterASplit(int parent) {
        List<String> documents = new ArrayList<>(Collections.nCopies(5, "{j: 'question'}"));
        documents.add("{_routing: '%d', j: {name: 'answer', parent: %d}}".formatted(parent, parent));

        JsonNode answer = TestCollection.of(FIELDS, documents)
                .resharded(2, true)
                .search(
                        "{query: {has_child: {type: 'answer', query: {match_all: {}}}}, aggs: {down: {children: {type: 'answer'}}}}");

        assertThat(ids(answer)).containsExactly(parent);
        assertThat(answer.at("/aggregations/down/doc_count").asInt()).isOne();
    }
}
