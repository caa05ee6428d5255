package io.cleave.tests.bench;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The kinds of search, as bodies with single quotes. In each request WORD becomes a word, PHRASE two neighbours, STEM
 * the first three letters of a word, NUMBER one below 500, MONTH one of 2026, VECTOR an embedding, PLACE a point, BOX the corners of a small area,
 * and ID a document's.
 */
final class Searches {
    private static final Pattern HOLE = Pattern.compile("WORD|PHRASE|STEM|NUMBER|MONTH|VECTOR|PLACE|BOX|ID");
    static final String MATCH = "'query': {'match': {'body': 'WORD'}}";
    static final String RANGE = "'query': {'range': {'length': {'gte': NUMBER, 'lt': 600}}}";

    private final Map<String, String> bodies = new LinkedHashMap<>();

    static Map<String, String> all() {
        Searches searches = new Searches();
        searches.addQueries();
        searches.addResults();
        searches.addAggregations();
        return searches.bodies;
    }

    static String fill(String template, Corpus corpus, Random random) {
        return HOLE.matcher(template.replace('\'', '"'))
                .replaceAll(hole -> Matcher.quoteReplacement(
                        switch (hole.group()) {
                            case "WORD" -> corpus.words(random, 1);
                            case "PHRASE" -> corpus.phrase(random);
                            case "STEM" -> corpus.words(random, 1).substring(0, 3);
                            case "NUMBER" -> Integer.toString(random.nextInt(500));
                            case "MONTH" -> "2026-%02d".formatted(random.nextInt(1, 13));
                            case "VECTOR" -> Embeddings.next(random);
                            case "PLACE" ->
                                List.of(random.nextDouble(-10, 30), random.nextDouble(35, 60))
                                        .toString();
                            case "BOX" -> box(random.nextInt(-10, 30), random.nextInt(35, 60));
                            default -> corpus.id(random);
                        }));
    }

    private static String box(int west, int south) {
        return List.of(List.of(west, south + 1), List.of(west + 1, south)).toString();
    }

    private void query(String name, String query) {
        bodies.put(name, "{'query': {'%s': %s}}".formatted(name, query));
    }

    private void addQueries() {
        query("match", "{'body': 'WORD WORD WORD'}");
        query("multi_match", "{'query': 'WORD WORD', 'fields': ['title^3', 'body']}");
        query("match_phrase", "{'body': 'PHRASE'}");
        query("match_phrase_prefix", "{'body': 'WORD STEM'}");
        query("match_bool_prefix", "{'body': 'WORD STEM'}");
        query("term", "{'body': 'WORD'}");
        query("terms", "{'length': [NUMBER, NUMBER, NUMBER, NUMBER]}");
        query("range", "{'updated': {'gte': 'MONTH-01||-2d', 'lt': '2027-01-01', 'time_zone': '+02:00'}}");
        query("exists", "{'field': 'subjects'}");
        query("ids", "{'values': ['ID', 'ID', 'ID']}");
        query("prefix", "{'body': 'STEM'}");
        query("wildcard", "{'body': 'STEM*e?'}");
        query("regexp", "{'body': 'STEM[a-m].*s'}");
        query("fuzzy", "{'body': 'WORD'}");
        query(
                "bool",
                "{'must': {'match': {'body': 'WORD WORD'}}, 'filter': [{'term': {'pos': 'n'}}, {'range': {'length': {'gte': NUMBER}}}]}");
        query("constant_score", "{'filter': {'match': {'body': 'WORD WORD'}}}");
        query(
                "dis_max",
                "{'queries': [{'match': {'title': 'WORD'}}, {'match': {'body': 'WORD'}}], 'tie_breaker': 0.3}");
        query("function_score", "{" + MATCH + ", 'field_value_factor': {'field': 'views', 'modifier': 'log1p'}}");
        query("query_string", "{'query': 'WORD AND (WORD OR title:WORD)', 'default_field': 'body'}");
        query("simple_query_string", "{'query': 'WORD + WORD | STEM*', 'fields': ['body']}");
    }

    private void addResults() {
        bodies.put("sort by date", "{" + MATCH + ", 'sort': [{'updated': 'desc'}]}");
        bodies.put("sort all by keyword", "{'sort': [{'id': 'desc'}]}");
        bodies.put("page at 9,000", "{" + MATCH + ", 'from': 9000}");
        bodies.put("search_after", "{'sort': ['length', 'id'], 'search_after': [NUMBER, 'ID']}");
        bodies.put("500 hits", "{" + MATCH + ", 'size': 500}");
        bodies.put("fields, filtered source", "{" + MATCH + ", '_source': ['title'], 'fields': ['updated', 'views']}");
        bodies.put("collapse", "{" + MATCH + ", 'collapse': {'field': 'length'}}");
        bodies.put("highlight", "{'query': {'match': {'body': 'WORD WORD'}}, 'highlight': {'fields': {'body': {}}}}");
        bodies.put("explain", "{" + MATCH + ", 'explain': true}");
    }

    private void aggregation(String name, String query, String aggregation) {
        bodies.put(name + " aggregation", "{'size': 0, %s, 'aggs': {'a': %s}}".formatted(query, aggregation));
    }

    private void addAggregations() {
        aggregation("terms", RANGE, "{'terms': {'field': 'subjects'}}");
        aggregation("terms of ids", MATCH, "{'terms': {'field': 'id'}}");
        aggregation("histogram", RANGE, "{'histogram': {'field': 'length', 'interval': 50}}");
        aggregation(
                "date_histogram",
                RANGE,
                "{'date_histogram': {'field': 'updated', 'calendar_interval': 'week'}, 'aggs': {'b': {'avg': {'field': 'views'}}}}");
        aggregation(
                "whole date_histogram",
                "'query': {'match_all': {}}",
                "{'date_histogram': {'field': 'updated', 'calendar_interval': 'month'}}");
        aggregation(
                "range",
                RANGE,
                "{'range': {'field': 'views', 'ranges': [{'to': 10}, {'from': 10, 'to': 100}, {'from': 100}]}}");
        aggregation(
                "date_range",
                MATCH,
                "{'date_range': {'field': 'updated', 'ranges': [{'to': 'MONTH-01'}, {'from': 'MONTH-01'}]}}");
        aggregation(
                "filters",
                RANGE,
                "{'filters': {'filters': {'x': {'term': {'body': 'WORD'}}, 'y': {'term': {'pos': 'a'}}}}}");
        aggregation("missing", MATCH, "{'missing': {'field': 'subjects'}}");
        aggregation(
                "composite",
                RANGE,
                "{'composite': {'size': 100, 'sources': [{'p': {'terms': {'field': 'pos'}}}, {'s': {'terms': {'field': 'subjects'}}}]}}");
        aggregation("top_hits", MATCH, "{'terms': {'field': 'pos'}, 'aggs': {'b': {'top_hits': {'size': 2}}}}");
        aggregation("stats", RANGE, "{'stats': {'field': 'views'}}");
        aggregation("cardinality", RANGE, "{'cardinality': {'field': 'id'}}");
        aggregation("percentiles", RANGE, "{'percentiles': {'field': 'views'}}");
        aggregation(
                "cardinality under terms",
                RANGE,
                "{'terms': {'field': 'pos'}, 'aggs': {'b': {'cardinality': {'field': 'subjects'}}}}");
    }
}
