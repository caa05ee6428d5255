package io.cleave.tests.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.tests.access.Client;
import io.cleave.tests.harness.Answer;
import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.LocalCluster;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/** Each stated limit gives a 4xx that names it, on nodes with 512 MB of heap, which go on serving. */
class LimitsTest {
    private static final String SEARCH = "/limits/_search";
    private static final String DOCUMENT = "/limits/_doc";
    private static final String BACKTRACKING = "(.*a){20}b";

    private static Api node;

    record Case(String path, Supplier<String> body, String named) {
        @Override
        public String toString() {
            return "%.30s: %s".formatted(path, named);
        }
    }

    @BeforeAll
    static void create() {
        node = LocalCluster.shared().node(1);
        post("PUT", "/limits", """
                {'settings': {'number_of_shards': 3, 'analysis': {
                   'char_filter': {'slow': {'type': 'pattern_replace', 'pattern': '%1$s'}},
                   'filter': {'slow': {'type': 'pattern_replace', 'pattern': '%1$s'}},
                   'analyzer': {'split': {'type': 'pattern', 'pattern': '%1$s'},
                                'chars': {'tokenizer': 'keyword', 'char_filter': 'slow'},
                                'tokens': {'tokenizer': 'keyword', 'filter': 'slow'},
                                'deep': {'type': 'pattern', 'pattern': '(a|b)*c'}}}},
                 'mappings': {'properties': {'n': {'type': 'long'}, 'k': {'type': 'keyword'}, 't': {'type': 'text'}, 'parts': {'type': 'nested'},
                   'split': {'type': 'text', 'analyzer': 'split'}, 'chars': {'type': 'text', 'analyzer': 'chars'},
                   'tokens': {'type': 'text', 'analyzer': 'tokens'}, 'deep': {'type': 'text', 'analyzer': 'deep'}}}}""".formatted(BACKTRACKING)).ok();
        post(
                        "POST",
                        "/limits/_bulk?refresh=true",
                        repeat(2000, "{'index': {}}\n{'n': %1$d, 'k': 'k%1$d', 't': 'word'}\n", ""))
                .ok();
    }

    @AfterAll
    static void delete() {
        node.delete("/limits").ok();
    }

    @AfterEach
    void theNodeStillServes() {
        assertThat(node.get("/limits/_count?q=t:word").ok().path("count").asInt())
                .isEqualTo(2000);
    }

    private static Answer post(String method, String path, String singleQuoted) {
        return node.send(method, path, singleQuoted.replace('\'', '"'));
    }

    private static String repeat(int count, String numbered, String between) {
        return IntStream.range(0, count).mapToObj(numbered::formatted).collect(Collectors.joining(between));
    }

    private static String nest(int depth, String open, String inner, String close) {
        return open.repeat(depth) + inner + close.repeat(depth);
    }

    private static Case query(String named, Supplier<String> query) {
        return new Case(SEARCH, () -> "{'query': %s}".formatted(query.get()), named);
    }

    static Stream<Case> cases() {
        String slow = "a".repeat(60);
        return Stream.of(
                new Case(DOCUMENT, () -> "{'t': '%s'}".formatted("x".repeat(70 << 20)), "bytes"),
                new Case("/limits/_bulk", () -> "{'index':{}}\n{}\n".repeat(1_000_000), "bytes"),
                new Case(SEARCH + "?q=" + "x".repeat(17_000), () -> "", "16384"),
                new Case(SEARCH, () -> nest(100_000, "{'a':", "1", "}"), "400"),
                new Case(SEARCH, () -> "{'a': [%s[]]}".formatted("[],".repeat(5_000_000)), "1000000"),
                new Case(DOCUMENT + "/" + "i".repeat(513), () -> "{}", "512"),
                new Case("/" + "n".repeat(256) + "/_doc", () -> "{}", "255"),
                new Case("/limits/_mget", () -> "{'ids': [%s]}".formatted(repeat(10_001, "'%d'", ",")), "10000"),
                new Case("/limits/_update_by_query?scroll_size=10001", () -> "", "10000"),
                new Case(DOCUMENT, () -> "{%s}".formatted(repeat(100_000, "'f%d': 1", ",")), "total_fields.limit"),
                new Case(DOCUMENT, () -> nest(25, "{'a':", "1", "}"), "depth.limit"),
                new Case(DOCUMENT, () -> "{'n': %s}".formatted(nest(100_000, "[", "1", "]")), "200"),
                new Case(
                        "/limits/_mapping",
                        () -> "{'properties': {%s}}".formatted(repeat(51, "'p%d': {'type': 'nested'}", ",")),
                        "nested_fields.limit"),
                new Case(
                        DOCUMENT, () -> "{'parts': [%s{}]}".formatted("{},".repeat(1_000_000)), "nested_objects.limit"),
                new Case(DOCUMENT, () -> "{'n': [%s1]}".formatted("1,".repeat(5_000_000)), "250000"),
                new Case(DOCUMENT, () -> "{'k': '%s'}".formatted("x".repeat(32_767)), "32766"),
                new Case("/_analyze", () -> "{'text': '%s'}".formatted("a ".repeat(2_000_000)), "10000"),
                new Case(DOCUMENT, () -> "{'split': '%s'}".formatted(slow), "backtracks"),
                new Case(DOCUMENT, () -> "{'chars': '%s'}".formatted(slow), "backtracks"),
                new Case(DOCUMENT, () -> "{'tokens': '%s'}".formatted(slow), "backtracks"),
                new Case(DOCUMENT, () -> "{'deep': '%s'}".formatted("ab".repeat(200_000)), "regular expression"),
                new Case(
                        "/limits/_analyze",
                        () -> "{'field': 'deep', 'text': '%s'}".formatted("ab".repeat(200_000)),
                        "regular expression"),
                query("regular expression", () -> "{'match': {'deep': '%s'}}".formatted("ab".repeat(200_000))),
                query("backtracks", () -> "{'match': {'split': '%s'}}".formatted(slow)),
                new Case(SEARCH, () -> "{'from': 9995, 'size': 6}", "max_result_window"),
                new Case(SEARCH, () -> "{'aggs': {'a': {'top_hits': {'size': 101}}}}", "max_inner_result_window"),
                query(
                        "max_inner_result_window",
                        () -> "{'nested': {'path': 'parts', 'query': {'match_all': {}}, 'inner_hits': {'size': 101}}}"),
                query("max_terms_count", () -> "{'terms': {'n': [%s]}}".formatted(repeat(65_537, "%d", ","))),
                query("max_regex_length", () -> "{'regexp': {'k': '%s'}}".formatted("a".repeat(1001))),
                query("effort", () -> "{'regexp': {'k': '[ab]*a[ab]{200}'}}"),
                query(
                        "4096",
                        () -> "{'bool': {'should': [%s]}}".formatted(repeat(4097, "{'term': {'k': 'k%d'}}", ","))),
                query("4096", () -> "{'match': {'t': '%s'}}".formatted(repeat(50_000, "w%d", " "))),
                query("a quarter of its heap", () -> "{'match': {'t': '%s'}}".formatted(repeat(1_000_000, "w%d", " "))),
                query("30", () -> nest(31, "{'bool': {'must': ", "{'match_all': {}}", "}}")),
                query("64", () -> "{'query_string': {'query': '%s'}}".formatted(nest(50_000, "(", "a", ")"))),
                new Case(
                        SEARCH,
                        () -> "{'docvalue_fields': [%s'n']}".formatted("'n',".repeat(100)),
                        "max_docvalue_fields_search"),
                new Case(SEARCH, () -> "{'sort': [%s'n']}".formatted("'n',".repeat(64)), "64"),
                new Case(
                        SEARCH,
                        () -> "{'aggs': {%s}}".formatted(repeat(1001, "'a%d': {'max': {'field': 'n'}}", ",")),
                        "1000"),
                new Case(
                        SEARCH,
                        () -> "{%s}"
                                .formatted(nest(51, "'aggs': {'a': {'missing': {'field': 'x'}, ", "'aggs': {}", "}}")),
                        "50"),
                new Case(SEARCH, () -> "{'aggs': {'a': {'histogram': {'field': 'n', 'interval': 0.000001}}}}", "65536"),
                new Case(
                        SEARCH,
                        () ->
                                "{'aggs': {'a': {'terms': {'field': 'k', 'size': 2000}, 'aggs': {'b': {'terms': {'field': 'k', 'size': 2000, 'min_doc_count': 0}}}}}}",
                        "a quarter of its heap"),
                new Case("/limits/_msearch", () -> "{}\n{}\n".repeat(1001), "1000"),
                new Case(SEARCH + "?scroll=25h", () -> "", "24"));
    }

    @ParameterizedTest
    @MethodSource("cases")
    void aRequestPastALimitIsRefusedByName(Case request) {
        Answer answer = post("POST", request.path, request.body.get());

        assertThat(answer.status()).as("%.500s", answer.text()).isBetween(400, 499);
        assertThat(answer.json().at("/error/reason").asString()).contains(request.named);
    }

    @Test
    void openScrollsAreCounted() {
        try {
            Answer refusal = Stream.generate(() -> node.post(SEARCH + "?scroll=5m&size=1", null))
                    .limit(3001)
                    .filter(answer -> answer.status() != 200)
                    .findFirst()
                    .orElseThrow();

            assertThat(refusal.status()).isEqualTo(429);
            assertThat(refusal.text()).contains("1000");
            Client.create(node, "second-scroller", Client.granting("read", "*"))
                    .at(node)
                    .call("POST " + SEARCH + "?scroll=5m&size=1", "")
                    .ok();
        } finally {
            node.delete("/_search/scroll/_all").ok();
            node.delete("/_security/user/second-scroller");
        }
    }

    @Test
    void runningTasksAreCounted() {
        List<Answer> answers = Stream.generate(() -> node.post(
                        "/limits/_update_by_query?wait_for_completion=false&conflicts=proceed&scroll_size=1&requests_per_second=0.001",
                        null))
                .limit(65)
                .toList();
        answers.stream()
                .filter(answer -> answer.status() == 200)
                .forEach(answer -> node.post(
                                "/_tasks/%s/_cancel?wait_for_completion=true"
                                        .formatted(answer.json().path("task").asString()),
                                null)
                        .ok());

        assertThat(answers.getLast().status()).isEqualTo(429);
        assertThat(answers.getLast().text()).contains("64");
    }

    @Test
    void aTextThatBacktracksFailsOnlyItsOwnItem() {
        JsonNode items = post(
                        "POST",
                        "/limits/_bulk",
                        "{'index': {}}\n{'split': '%s'}\n{'index': {}}\n{'split': 'aaa'}\n".formatted("a".repeat(60)))
                .ok();

        assertThat(items.findValuesAsString("status")).containsExactly("400", "201");
    }
}
