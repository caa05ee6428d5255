package io.cleave.node.rest.search;

import static io.cleave.node.rest.search.SearchCluster.SHARED;
import static io.cleave.node.rest.search.SearchCluster.ids;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import tools.jackson.databind.JsonNode;

/** Random searches give the same answers on 1 shard, on 7, and on 7 that are full of deleted documents. */
class LayoutIndependenceTest {
    private static final List<String> LAYOUTS = List.of("one", "seven", "unsettled");
    private static final List<Item> ITEMS = new Random(1)
            .longs(700)
            .mapToObj(seed -> Item.draw(new Random(seed)))
            .toList();

    private record Item(
            List<String> words, List<String> tags, Integer size, double price, long time, List<Integer> parts) {
        static Item draw(Random random) {
            return new Item(
                    Stream.generate(() -> word(random))
                            .limit(1 + random.nextInt(8))
                            .toList(),
                    Stream.generate(() -> "t" + random.nextInt(12))
                            .limit(random.nextInt(3))
                            .toList(),
                    random.nextInt(9) == 0 ? null : random.nextInt(-20, 60),
                    random.nextInt(-400, 400) / 4.0,
                    random.nextLong(1_600_000_000_000L, 1_700_000_000_000L),
                    random.ints(random.nextInt(3), 0, 6).boxed().toList());
        }

        String json(int number) {
            return "{n: %d, body: '%s', tags: %s, size: %s, price: %s, time: %d, parts: %s}"
                    .formatted(
                            number,
                            String.join(" ", words),
                            tags.stream().map("'%s'"::formatted).toList(),
                            size,
                            price,
                            time,
                            parts.stream().map("{kind: %d}"::formatted).toList());
        }
    }

    static {
        List<String> documents = IntStream.range(0, ITEMS.size())
                .mapToObj(i -> ITEMS.get(i).json(i))
                .toList();
        String fields =
                "{body: {type: 'text'}, tags: {type: 'keyword'}, size: {type: 'integer'}, price: {type: 'double'}, time: {type: 'date'}, parts: {type: 'nested'}}";
        LAYOUTS.forEach(name -> SHARED.create(name, name.equals("seven") ? 7 : 1, fields, documents));
        SHARED.reshard("unsettled", 7, documents, true);
    }

    private static String word(Random random) {
        return "w" + random.nextInt(1 + random.nextInt(20));
    }

    private record Drawn(String json, Predicate<Item> model) {
        List<Integer> matches() {
            return IntStream.range(0, ITEMS.size())
                    .filter(i -> model.test(ITEMS.get(i)))
                    .boxed()
                    .toList();
        }
    }

    private static Drawn query(Random random, int depth) {
        String first = word(random);
        String second = word(random);
        int low = random.nextInt(-30, 50);
        int small = random.nextInt(6);
        return switch (random.nextInt(depth > 1 ? 9 : 12)) {
            case 0 ->
                new Drawn(
                        "{match: {body: '%s %s'}}".formatted(first, second),
                        item -> item.words.contains(first) || item.words.contains(second));
            case 1 ->
                new Drawn(
                        "{match_phrase: {body: '%s %s'}}".formatted(first, second),
                        item -> Collections.indexOfSubList(item.words, List.of(first, second)) >= 0);
            case 2 -> new Drawn("{term: {tags: 't%d'}}".formatted(small), item -> item.tags.contains("t" + small));
            case 3 ->
                new Drawn(
                        "{range: {size: {gt: %d.5, lte: %d}}}".formatted(low, low + 25),
                        item -> item.size != null
                                && item.size > Double.parseDouble(low + ".5")
                                && item.size <= low + 25);
            case 4 -> new Drawn("{range: {price: {lt: %d}}}".formatted(low), item -> item.price < low);
            case 5 -> new Drawn("{exists: {field: 'tags'}}", item -> !item.tags.isEmpty());
            case 6 ->
                new Drawn(
                        "{nested: {path: 'parts', query: {term: {'parts.kind': %d}}}}".formatted(small),
                        item -> item.parts.contains(small));
            case 7 -> new Drawn("{match_all: {}}", _ -> true);
            case 8 ->
                new Drawn(
                        "{query_string: {query: 'body:%s AND NOT tags:t1*'}}".formatted(first),
                        item -> item.words.contains(first)
                                && item.tags.stream().noneMatch(tag -> tag.startsWith("t1")));
            default -> {
                Drawn left = query(random, depth + 1);
                Drawn right = query(random, depth + 1);
                yield switch (small % 3) {
                    case 0 ->
                        new Drawn(
                                "{bool: {must: %s, filter: %s}}".formatted(left.json, right.json),
                                left.model.and(right.model));
                    case 1 ->
                        new Drawn(
                                "{bool: {should: [%s, %s]}}".formatted(left.json, right.json),
                                left.model.or(right.model));
                    default -> new Drawn("{bool: {must_not: %s}}".formatted(left.json), left.model.negate());
                };
            }
        };
    }

    @Property(tries = 100, seed = "1", shrinking = ShrinkingMode.OFF)
    void matchesTotalsAndSortedPagesAreTheModels(@ForAll long seed) {
        Random random = new Random(seed);
        Drawn query = query(random, 0);
        List<Map.Entry<String, Comparator<Item>>> sorts = List.of(
                Map.entry(
                        "{size: 'desc'}",
                        Comparator.comparing(Item::size, Comparator.nullsLast(Comparator.reverseOrder()))),
                Map.entry("'price'", Comparator.comparingDouble(Item::price)),
                Map.entry("{time: 'desc'}", Comparator.comparingLong(Item::time).reversed()),
                Map.entry(
                        "{tags: {missing: '_first'}}",
                        Comparator.comparing(
                                item -> item.tags.stream().sorted().findFirst().orElse(""))));
        Map.Entry<String, Comparator<Item>> sort = sorts.get(random.nextInt(sorts.size()));
        List<Integer> all = query.matches().stream()
                .sorted(Comparator.comparing(ITEMS::get, sort.getValue()))
                .toList();
        int from = random.nextBoolean() ? 0 : random.nextInt(40);
        int size = random.nextInt(15);
        int counted = random.nextInt(500);
        for (String index : LAYOUTS) {
            String common = "query: %s, size: %d, track_total_hits: %d".formatted(query.json, size, counted);
            JsonNode page =
                    SHARED.search(index, "{%s, from: %d, sort: [%s, 'n']}".formatted(common, from, sort.getKey()));
            assertThat(ids(page))
                    .as("%s on %s", query.json, index)
                    .isEqualTo(all.stream().skip(from).limit(size).toList());
            for (JsonNode answer : List.of(page, SHARED.search(index, "{%s}".formatted(common)))) {
                assertThat(answer.at("/hits/total"))
                        .isEqualTo(SearchCluster.json("{value: %d, relation: '%s'}"
                                .formatted(Math.min(counted, all.size()), all.size() > counted ? "gte" : "eq")));
                answer.at("/hits/hits")
                        .forEach(hit -> assertThat(hit.at("/_source/n").asString())
                                .isEqualTo(hit.get("_id").asString()));
            }
            if (!ids(page).isEmpty()) {
                JsonNode last = page.at("/hits/hits").get(ids(page).size() - 1).get("sort");
                assertThat(ids(SHARED.search(
                                index,
                                "{%s, search_after: %s, sort: [%s, 'n']}".formatted(common, last, sort.getKey()))))
                        .isEqualTo(all.stream().skip(from + size).limit(size).toList());
            }
        }
    }

    @Property(tries = 60, seed = "2", shrinking = ShrinkingMode.OFF)
    void bucketsAreExact(@ForAll long seed) {
        Drawn query = query(new Random(seed), 0);
        String body = """
                {size: 0, query: %s, aggs: {
                  tags: {terms: {field: 'tags', size: 20, missing: 't5x'}, aggs: {
                    sizes: {histogram: {field: 'size', interval: 25}, aggs: {price: {stats: {field: 'price'}}}},
                    top: {top_hits: {size: 2, sort: [{price: 'desc'}, 'n'], _source: 'n'}},
                    parts: {nested: {path: 'parts'}, aggs: {kinds: {terms: {field: 'parts.kind'}}}}}},
                  dearest: {terms: {field: 'size', size: 3, shard_size: 100, order: {price: 'desc'}}, aggs: {price: {max: {field: 'price'}}}},
                  months: {date_histogram: {field: 'time', calendar_interval: 'month', time_zone: 'Europe/Paris', min_doc_count: 1}, aggs: {size: {avg: {field: 'size'}}}},
                  ranges: {range: {field: 'price', ranges: [{to: 0}, {from: -10, to: 50}]}, aggs: {tags: {cardinality: {field: 'tags'}}}},
                  some: {filters: {filters: {a: {term: {tags: 't1'}}}, other_bucket: true}, aggs: {median: {percentiles: {field: 'size'}}}},
                  bare: {missing: {field: 'tags'}},
                  pairs: {composite: {size: 9, after: {t: 't10x', s: 0}, sources: [{t: {terms: {field: 'tags'}}}, {s: {histogram: {field: 'size', interval: 10, missing_bucket: true, order: 'desc'}}}]}}}}
                """.formatted(query.json);
        JsonNode single = SHARED.search("one", body).get("aggregations");
        List<Item> matches = query.matches().stream().map(ITEMS::get).toList();
        assertThat(counts(single.at("/tags/buckets")))
                .isEqualTo(tally(matches.stream()
                        .flatMap(item -> item.tags.isEmpty()
                                ? Stream.of("t5x")
                                : item.tags.stream().distinct())));
        assertThat(counts(single.at("/months/buckets")))
                .isEqualTo(tally(matches.stream()
                        .map(item -> Long.toString(Instant.ofEpochMilli(item.time)
                                .atZone(ZoneId.of("Europe/Paris"))
                                .withDayOfMonth(1)
                                .truncatedTo(ChronoUnit.DAYS)
                                .toInstant()
                                .toEpochMilli()))));
        assertThat(single.at("/bare/doc_count").asLong())
                .isEqualTo(matches.stream().filter(item -> item.tags.isEmpty()).count());
        assertThat(single.at("/ranges/buckets/0/tags/value").asLong())
                .isEqualTo(matches.stream()
                        .filter(item -> item.price < 0)
                        .flatMap(item -> item.tags.stream())
                        .distinct()
                        .count());
        single.at("/tags/buckets")
                .forEach(bucket -> assertThat(bucket.at("/parts/doc_count").asInt())
                        .isEqualTo(matches.stream()
                                .filter(item -> (item.tags.isEmpty() ? List.of("t5x") : item.tags)
                                        .contains(bucket.get("key").asString()))
                                .mapToInt(item -> item.parts.size())
                                .sum()));
        single.at("/pairs/buckets")
                .forEach(bucket -> assertThat(bucket.get("doc_count").asLong())
                        .isEqualTo(matches.stream()
                                .filter(item ->
                                        item.tags.contains(bucket.at("/key/t").asString()))
                                .filter(item -> item.size == null
                                        ? bucket.at("/key/s").isNull()
                                        : Math.floorDiv(item.size, 10) * 10
                                                        == bucket.at("/key/s").asDouble(0.5)
                                                && !bucket.at("/key/s").isNull())
                                .count()));
        for (String index : LAYOUTS) {
            assertThat(SHARED.search(index, body)
                            .get("aggregations")
                            .toString()
                            .replace("\"%s\"".formatted(index), "\"one\""))
                    .isEqualTo(single.toString());
        }
    }

    @Property(tries = 40, seed = "3", shrinking = ShrinkingMode.OFF)
    void sharedStatisticsGiveTheScoresOfOneShard(@ForAll long seed) {
        String body = "{query: %s, size: 30, sort: ['_score', 'n']}".formatted(query(new Random(seed), 0).json);
        assertThat(SHARED.call("POST /seven/_search?search_type=dfs_query_then_fetch", body)
                        .findValues("sort"))
                .isEqualTo(SHARED.search("one", body).findValues("sort"));
    }

    @Property(tries = 30, seed = "4", shrinking = ShrinkingMode.OFF)
    void aScrollGivesEachMatchOnceInTheOrderOfASearch(@ForAll long seed) {
        Random random = new Random(seed);
        Drawn query = query(random, 0);
        String common = "query: %s, sort: %s"
                .formatted(
                        query.json,
                        List.of("[]", "'_doc'", "{_doc: 'desc'}", "'size'", "['tags', '_score']")
                                .get(random.nextInt(5)));
        List<Integer> seen = new ArrayList<>();
        JsonNode page = SHARED.call(
                "POST /unsettled/_search?scroll=1m", "{%s, size: %d}".formatted(common, 20 + random.nextInt(150)));
        for (;
                seen.addAll(ids(page));
                page = SHARED.call("POST /_search/scroll", "{scroll_id: %s}".formatted(page.get("_scroll_id")))) {
            assertThat(seen).doesNotHaveDuplicates();
            assertThat(page.at("/hits/total/value").asInt())
                    .isEqualTo(query.matches().size());
        }
        SHARED.call("DELETE /_search/scroll", "{scroll_id: %s}".formatted(page.get("_scroll_id")));
        assertThat(seen)
                .containsExactlyInAnyOrderElementsOf(query.matches())
                .isEqualTo(ids(SHARED.search("unsettled", "{%s, size: 1000}".formatted(common))));
    }

    @Example
    void theErrorBoundOfTermsCoversWhatWasMissed() {
        Map<String, Long> exact =
                tally(ITEMS.stream().filter(item -> item.size != null).map(item -> item.size.toString()));
        JsonNode terms = SHARED.search(
                        "seven",
                        "{aggs: {t: {terms: {field: 'size', size: 5, shard_size: 5, show_term_doc_count_error: true}}}}")
                .at("/aggregations/t");
        assertThat(terms.get("doc_count_error_upper_bound").asLong()).isPositive();
        terms.get("buckets")
                .forEach(bucket -> assertThat(exact.get(bucket.get("key").asString())
                                - bucket.get("doc_count").asLong())
                        .isBetween(0L, bucket.get("doc_count_error_upper_bound").asLong()));
    }

    private static Map<String, Long> counts(JsonNode buckets) {
        return buckets.valueStream()
                .collect(Collectors.toMap(
                        bucket -> bucket.get("key").asString(),
                        bucket -> bucket.get("doc_count").asLong()));
    }

    private static Map<String, Long> tally(Stream<String> keys) {
        return keys.collect(Collectors.groupingBy(key -> key, Collectors.counting()));
    }
}
