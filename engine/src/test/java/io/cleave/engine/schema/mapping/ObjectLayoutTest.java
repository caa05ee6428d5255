package io.cleave.engine.schema.mapping;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cleave.engine.TestCollection;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ObjectLayoutTest {
    private static final String ORDER =
            "{lines: [{item: 'tea', parts: [{n: 1}, {n: 2}]}, {item: 'cup', parts: {n: 4}}]}";
    private static final String FLAT =
            "{cpu: {subobjects: false, properties: {'time': {type: 'long', copy_to: 'cpu.all.times'}}}}";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        include_in_parent: false | include_in_parent: true  | 0
        include_in_parent: true  | include_in_parent: false | 0
        include_in_parent: true  | include_in_parent: true  | 7
        include_in_parent: false | include_in_root: true    | 7
        include_in_root: true    | include_in_parent: true, include_in_root: true | 7
        """)
    void theRootHasEachIncludedValueOnce(String outer, String inner, int sum) {
        TestCollection orders = TestCollection.of(
                "{lines: {type: 'nested', %s, properties: {parts: {type: 'nested', %s}}}}".formatted(outer, inner),
                ORDER);

        assertThat(orders.searchOnAnyLayout("{size: 0, aggs: {n: {sum: {field: 'lines.parts.n'}}}}")
                        .at("/aggregations/n/value")
                        .asInt())
                .isEqualTo(sum);
    }

    @Test
    void anIncludedObjectMatchesBothWays() {
        TestCollection orders = TestCollection.of("{lines: {type: 'nested', include_in_parent: true}}", ORDER);
        String both = "{match: {'lines.item': {query: 'tea cup', operator: 'and'}}}";

        assertThat(orders.find(both)).containsExactly(0);
        assertThat(orders.find("{nested: {path: 'lines', query: %s}}".formatted(both)))
                .isEmpty();
        assertThat(orders.find("{nested: {path: 'lines', query: {match: {'lines.item': 'cup'}}}}"))
                .containsExactly(0);
    }

    @Test
    void aVectorCannotBeIncluded() {
        assertThatThrownBy(() -> TestCollection.of(
                        "{parts: {type: 'nested', include_in_root: true, properties: {v: {type: 'dense_vector', dims: 2}}}}",
                        "{parts: [{v: [1, 0]}, {v: [0, 1]}]}"))
                .hasMessageContaining("only one value of [parts.v]");
    }

    @Test
    void withoutSubobjectsANameMayBeBothAFieldAndAPrefix() {
        TestCollection metrics = TestCollection.of(
                FLAT, "{'cpu.time': 1, 'cpu.time.max': 5}", "{cpu: {time: [{max: 7}, {unit: 'ms'}]}}");

        assertThat(metrics.find("{range: {'cpu.time.max': {gt: 4}}}")).containsExactly(0, 1);
        assertThat(metrics.find("{term: {'cpu.all.times': 1}}")).containsExactly(0);
        assertThat(metrics.search("{query: {ids: {values: [1]}}, fields: ['cpu.time*']}")
                        .at("/hits/hits/0/fields"))
                .isEqualTo(TestCollection.json(
                        "{'cpu.time.max': [7], 'cpu.time.unit': ['ms'], 'cpu.time.unit.keyword': ['ms']}"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        {properties: {cpu: {subobjects: true}}} | Cannot update parameter [subobjects]
        {subobjects: false} | Cannot update parameter [subobjects]
        {properties: {'cpu.cores': {type: 'nested'}}} | [subobjects] is false
        {properties: {'cpu.a': {type: 'text', fields: {b: {type: 'keyword'}}}, 'cpu.a.b': {type: 'long'}}} | more than once
        """)
    void refuses(String update, String reason) {
        Map<String, Object> current = TestCollection.of(FLAT).mapping().json();

        assertThatThrownBy(() -> MappingJson.merge(Map.of(), current, TestCollection.object(update)))
                .hasMessageContaining(reason);
    }
}
