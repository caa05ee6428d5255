package io.cleave.node.rest.search;

import static io.cleave.node.rest.search.SearchCluster.SHARED;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Checks against a plain count. Repeats read the same segments, and so pass from their slow form to the decoded one. */
class AggregationsTest {
    private record Document(int number, List<String> tags, double price) {}

    private static final List<Document> DOCUMENTS = documents();

    private static List<Document> documents() {
        Random random = new Random(4);
        return IntStream.range(0, 4000)
                .mapToObj(number -> new Document(
                        number,
                        random.ints(random.nextInt(4), 10, 70)
                                .distinct()
                                .mapToObj(tag -> "t" + tag)
                                .toList(),
                        random.nextInt(-6, 6) / 2.0))
                .toList();
    }

    @BeforeAll
    static void create() {
        SHARED.create(
                "counted",
                2,
                "{tags: {type: 'keyword'}, price: {type: 'double'}}",
                DOCUMENTS.stream()
                        .map(each -> "{n: %d, tags: %s, price: %s}"
                                .formatted(each.number, JsonMapper.shared().writeValueAsString(each.tags), each.price))
                        .toList());
    }

    private static JsonNode aggregate(int below, String aggregation) {
        return SHARED.search(
                        "counted",
                        "{size: 0, query: {range: {n: {lt: %d}}}, aggs: {a: %s}}".formatted(below, aggregation))
                .at("/aggregations/a");
    }

    private static Stream<String> tagsOr(String missing, Document document) {
        return document.tags.isEmpty() ? Stream.of(missing) : document.tags.stream();
    }

    @ParameterizedTest
    @ValueSource(ints = {20, 20, 4000, 4000, 20, 900})
    void termsAndTheirNumberAreExact(int below) {
        Map<String, Long> expected = DOCUMENTS.stream()
                .limit(below)
                .flatMap(each -> tagsOr("t3", each))
                .collect(Collectors.groupingBy(tag -> tag, Collectors.counting()));

        assertThat(aggregate(below, "{terms: {field: 'tags', size: 99, missing: 't3'}}")
                        .get("buckets")
                        .valueStream()
                        .collect(Collectors.toMap(
                                bucket -> bucket.get("key").asString(),
                                bucket -> bucket.get("doc_count").asLong())))
                .isEqualTo(expected);
        assertThat(aggregate(below, "{cardinality: {field: 'tags', missing: 't3'}}")
                        .get("value")
                        .asInt())
                .isEqualTo(expected.size());
        assertThat(aggregate(below, "{cardinality: {field: 'tags'}}")
                        .get("value")
                        .asInt())
                .isEqualTo(expected.size() - 1);
    }

    @ParameterizedTest
    @ValueSource(ints = {20, 20, 4000, 4000, 20, 900})
    void rangesAndFiltersHoldTheirDocumentsAndTheirSums(int below) {
        List<Document> matches = DOCUMENTS.subList(0, below);
        String sum = "aggs: {sum: {sum: {field: 'n'}}}";

        JsonNode ranges =
                aggregate(below, "{range: {field: 'price', ranges: [{to: 1}, {from: 0}]}, %s}".formatted(sum));
        JsonNode filters = aggregate(
                below,
                "{filters: {other_bucket: true, filters: [{term: {tags: 't11'}}, {term: {price: 1}}]}, %s}"
                        .formatted(sum));

        assertHolds(ranges.at("/buckets/0"), matches.stream().filter(each -> each.price < 1));
        assertHolds(ranges.at("/buckets/1"), matches.stream().filter(each -> each.price >= 0));
        assertHolds(filters.at("/buckets/0"), matches.stream().filter(each -> each.tags.contains("t11")));
        assertHolds(filters.at("/buckets/1"), matches.stream().filter(each -> each.price == 1));
        assertHolds(
                filters.at("/buckets/2"),
                matches.stream().filter(each -> each.price != 1 && !each.tags.contains("t11")));
    }

    private static void assertHolds(JsonNode bucket, Stream<Document> documents) {
        LongSummaryStatistics numbers = documents.mapToLong(Document::number).summaryStatistics();
        assertThat(bucket.get("doc_count").asLong()).isEqualTo(numbers.getCount());
        assertThat(bucket.at("/sum/value").asDouble()).isEqualTo((double) numbers.getSum());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{terms: {field: 'tags', size: 99}}",
                "{terms: {field: 'tags', size: 99, min_doc_count: 0}}",
                "{terms: {field: 'price', size: 99}}",
                "{histogram: {field: 'price', interval: 2}}",
                "{histogram: {field: 'n', interval: 700}}",
                "{date_histogram: {field: 'n', fixed_interval: '1s'}}"
            })
    void wholeSegmentsAreCountedFromTheIndexAsFromTheirDocuments(String aggregation) {
        // The index cannot tell that this matches everything.
        String byDocument =
                "{size: 0, query: {bool: {should: [{range: {n: {lt: 9}}}, {range: {n: {gte: 7}}}]}}, aggs: {a: %s}}"
                        .formatted(aggregation);

        assertThat(aggregate(4000, aggregation))
                .isEqualTo(SHARED.search("counted", byDocument).at("/aggregations/a"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "t40 1.0", "t40 1.2", "t40 -9.0", "t405 0.0", "a 0.0", "z 0.0"})
    void compositePagesHoldEachCombinationAfterTheirStartOnce(String start) {
        // A tilde sorts after every tag, as the missing bucket does here.
        Comparator<String> order = Comparator.<String, String>comparing(key -> key.split(" ", 2)[0])
                .thenComparingDouble(key -> -Double.parseDouble(key.split(" ", 2)[1]));
        NavigableMap<String, Long> expected = DOCUMENTS.stream()
                .flatMap(each -> tagsOr("~", each).map(tag -> tag + " " + each.price))
                .collect(Collectors.groupingBy(key -> key, () -> new TreeMap<>(order), Collectors.counting()));

        List<Map.Entry<String, Long>> found = new ArrayList<>();
        String after = start.isEmpty() ? "null" : "{t: '%s', p: %s}".formatted((Object[]) start.split(" ", 2));
        while (!after.isEmpty()) {
            JsonNode page = aggregate(
                    4000,
                    "{composite: {size: 67, after: %s, sources: [{t: {terms: {field: 'tags', missing_bucket: true, missing_order: 'last'}}}, {p: {terms: {field: 'price', order: 'desc'}}}]}}"
                            .formatted(after));
            page.get("buckets")
                    .forEach(bucket -> found.add(Map.entry(
                            (bucket.at("/key/t").isNull()
                                            ? "~"
                                            : bucket.at("/key/t").asString()) + " "
                                    + bucket.at("/key/p").asDouble(),
                            bucket.get("doc_count").asLong())));
            after = page.path("after_key").toString();
        }

        assertThat(found)
                .containsExactlyElementsOf((start.isEmpty() ? expected : expected.tailMap(start, false)).entrySet());
    }
}
