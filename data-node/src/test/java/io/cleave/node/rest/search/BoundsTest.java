package io.cleave.node.rest.search;

import static io.cleave.node.rest.search.SearchCluster.SHARED;
import static io.cleave.node.rest.search.SearchCluster.ids;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Every part of a search reads a number or a date as its field does. */
class BoundsTest {
    private static final long DAY = 86_400_000;
    private static final long MARCH_15 = 1_710_460_800_000L;

    @BeforeAll
    static void create() {
        SHARED.create("bounds", 2, """
                {seconds: {type: 'date', format: 'epoch_second'}, either: {type: 'date', format: 'epoch_second||epoch_millis'},
                 digits: {type: 'date', format: 'yyyyMMdd||epoch_millis'}, day: {type: 'date', format: 'yyyy-MM-dd'},
                 usual: {type: 'date'}, single: {type: 'float'}, half: {type: 'half_float'},
                 scaled: {type: 'scaled_float', scaling_factor: 10}}""", List.of("""
                        {seconds: 1710460800, either: 1710460800, digits: 20240315, day: '2024-03-15', usual: '2024-03-15',
                         single: 0.1, half: 0.1, scaled: 0.1}""", "{}"));
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private static JsonNode buckets(String aggregation, Object... values) {
        return SHARED.search("bounds", "{aggs: {a: %s}}".formatted(aggregation.formatted(values)))
                .at("/aggregations/a/buckets");
    }

    private static List<Long> numbers(JsonNode buckets, String name) {
        return buckets.valueStream().map(bucket -> bucket.get(name).asLong()).toList();
    }

    @ParameterizedTest
    @CsvSource({
        "seconds, 1710374400, 1710460800, 1710547200",
        "seconds, 1.7103744e9, 1.7104608e9, 1.7105472e9",
        "either, 1710374400, 1710460800, 1710547200",
        "digits, 20240314, 20240315, 20240316",
        "day, 1710374400000, 1710460800000, 1710547200000",
        "usual, 1710374400000, 1710460800000, 1710547200000"
    })
    void aNumberIsADateInTheFieldsFormat(String field, String before, String day, String after) {
        for (String shown : List.of("", "format: 'dd.MM.yyyy',")) {
            String daily = "{date_histogram: {field: '%s', calendar_interval: 'day', %s %s}}";
            assertThat(numbers(
                            buckets(
                                    daily,
                                    field,
                                    shown,
                                    "extended_bounds: {min: %s, max: %s}".formatted(before, after)),
                            "key"))
                    .containsExactly(MARCH_15 - DAY, MARCH_15, MARCH_15 + DAY);
            assertThat(numbers(
                            buckets(
                                    daily,
                                    field,
                                    shown,
                                    "missing: %s, hard_bounds: {min: %s, max: %s}".formatted(before, day, after)),
                            "key"))
                    .containsExactly(MARCH_15);
            assertThat(numbers(buckets(daily, field, shown, "missing: " + day), "doc_count"))
                    .containsExactly(2L);
            assertThat(numbers(
                            buckets(
                                    "{date_range: {field: '%s', %s ranges: [{from: %s, to: %s}]}}",
                                    field, shown, day, after),
                            "doc_count"))
                    .containsExactly(1L);
        }
        assertThat(ids(SHARED.search(
                        "bounds", "{query: {range: {%s: {gte: %s, lt: %s}}}}".formatted(field, day, after))))
                .containsExactly(0);
        assertThat(SHARED.search(
                                "bounds",
                                "{query: {function_score: {exp: {%s: {origin: %s, scale: '1d'}}}}}"
                                        .formatted(field, after))
                        .at("/hits/hits/1/_score")
                        .asDouble())
                .isEqualTo(0.5);
        assertThat(SHARED.search("bounds", "{sort: {%s: {missing: %s}}}".formatted(field, before))
                        .at("/hits/hits/0/sort/0")
                        .asLong())
                .isEqualTo(MARCH_15 - DAY);
    }

    @Test
    void aSmallNumberIsNoYearAndAMalformedDateNoMilliseconds() {
        assertThat(numbers(buckets("{date_range: {field: 'usual', ranges: [{from: 2025}]}}"), "doc_count"))
                .containsExactly(1L);
        assertThatThrownBy(
                        () -> SHARED.search("bounds", "{query: {range: {day: {gte: 20241301, format: 'yyyyMMdd'}}}}"))
                .hasMessageContaining("failed to parse date field [20241301]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"single", "half", "scaled"})
    void aDecimalIsRoundedToTheFieldsPrecision(String field) {
        assertThat(numbers(buckets("{terms: {field: '%s', missing: 0.100000001}}", field), "doc_count"))
                .containsExactly(2L);
        assertThat(numbers(buckets("{terms: {field: '%s', include: [0.1]}}", field), "doc_count"))
                .containsExactly(1L);
        assertThat(numbers(buckets("{range: {field: '%s', ranges: [{to: 0.1}, {from: 0.1}]}}", field), "doc_count"))
                .containsExactly(0L, 1L);
        assertThat(numbers(
                        buckets(
                                "{histogram: {field: '%s', interval: 0.1, extended_bounds: {min: 0.1, max: 0.1}}}",
                                field),
                        "doc_count"))
                .containsExactly(1L);
        assertThat(SHARED.search(
                                "bounds",
                                "{query: {function_score: {linear: {%s: {origin: 0.1, scale: 1e-9}}}}}"
                                        .formatted(field))
                        .at("/hits/hits/1/_score")
                        .asDouble())
                .isOne();
    }

    @Test
    void aQueryStringReadsADateInItsTimeZone() {
        assertThat(ids(SHARED.search(
                        "bounds", "{query: {query_string: {query: 'usual:2024-03-14', time_zone: '-05:00'}}}")))
                .containsExactly(0);
    }
}
