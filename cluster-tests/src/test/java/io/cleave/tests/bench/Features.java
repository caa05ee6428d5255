package io.cleave.tests.bench;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The reads beyond the core of the API. Each is named "family: workload", so that {@code --only} can pick one family or all. */
final class Features {
    private static final String SEARCH = "/_search?request_cache=false";
    private static final String WEEKS = "'date_histogram': {'field': 'updated', 'calendar_interval': 'week'}";

    /** A POST to a collection, which is the main one if none is given. */
    record Read(@Nullable Extra collection, String path, String body) {}

    private final Map<String, Read> reads = new LinkedHashMap<>();

    static Map<String, Read> all() {
        Features features = new Features();
        features.addScripts();
        features.addGeography();
        features.addTypes();
        features.addRelations();
        features.addText();
        features.addAggregations();
        return features.reads;
    }

    private void search(String name, @Nullable Extra collection, String members) {
        reads.put(name, new Read(collection, SEARCH, "{" + members + "}"));
    }

    private void query(String family, @Nullable Extra collection, String type, String options) {
        search(family + ": " + type, collection, "'query': {'%s': %s}".formatted(type, options));
    }

    private void aggregation(String name, @Nullable Extra collection, String query, String members) {
        search(name, collection, "'size': 0, %s, 'aggs': {'a': {%s}}".formatted(query, members));
    }

    private void addScripts() {
        String match = Searches.MATCH;
        query(
                "scripts",
                null,
                "script_score",
                "{" + match + ", 'script': {'source': '_score * Math.log(2 + doc.views.value)'}}");
        search(
                "scripts: filter",
                null,
                "'query': {'bool': {'must': {'match': {'body': 'WORD'}}, 'filter': {'script': {'script': {'source': 'doc.views.value > params.n', 'params': {'n': NUMBER}}}}}}");
        search(
                "scripts: sort",
                null,
                match + ", 'sort': {'_script': {'type': 'number', 'script': 'doc.views.value % 97'}}");
        search(
                "scripts: script_fields",
                null,
                match + ", 'script_fields': {'twice': {'script': 'doc.views.value * 2'}}");
        aggregation("scripts: sum", null, Searches.RANGE, "'sum': {'script': 'doc.views.value * 2'}");
        aggregation("scripts: scripted_metric", null, match, """
                'scripted_metric': {'init_script': 'state.sum = 0L', 'map_script': 'state.sum += doc.views.value', \
                'combine_script': 'state.sum', 'reduce_script': 'long all = 0; for (sum in states) { all += sum } return all'}""");
        search(
                "scripts: runtime field",
                null,
                match
                        + ", 'runtime_mappings': {'twice': {'type': 'long', 'script': 'emit(doc.views.value * 2)'}}, 'sort': 'twice'");
        reads.put(
                "scripts: search template",
                new Read(
                        null,
                        "/_search/template",
                        "{'source': {'query': {'match': {'body': '{{text}}'}}}, 'params': {'text': 'WORD WORD'}}"));
    }

    private void addGeography() {
        String near = "'query': {'geo_distance': {'distance': '1000km', 'place': PLACE}}";
        query("geo", Extra.PLACES, "geo_distance", "{'distance': '300km', 'place': PLACE}");
        query("geo", Extra.PLACES, "geo_shape", "{'area': {'shape': {'type': 'envelope', 'coordinates': BOX}}}");
        search("geo: sort by distance", Extra.PLACES, "'sort': {'_geo_distance': {'place': PLACE}}");
        aggregation("geo: geotile_grid", Extra.PLACES, near, "'geotile_grid': {'field': 'place', 'precision': 7}");
        aggregation(
                "geo: geohash_grid with centroids",
                Extra.PLACES,
                near,
                "'geohash_grid': {'field': 'place', 'precision': 2}, 'aggs': {'b': {'geo_centroid': {'field': 'place'}}}");
    }

    private void addTypes() {
        query("types", Extra.TYPES, "rank_feature", "{'field': 'rank', 'saturation': {'pivot': 1NUMBER}}");
        search("types: integer_range", Extra.TYPES, "'query': {'term': {'span': NUMBER}}");
        search(
                "types: search_as_you_type",
                Extra.TYPES,
                "'query': {'multi_match': {'query': 'WORD STEM', 'type': 'bool_prefix', 'fields': ['name', 'name._2gram', 'name._3gram']}}");
        search(
                "types: unsigned_long and date_nanos",
                Extra.TYPES,
                "'query': {'range': {'serial': {'gte': NUMBER}}}, 'sort': {'at': 'desc'}");
        search("types: flattened", Extra.LABELS, "'query': {'term': {'labels.team': 'WORD'}}");
    }

    private void addRelations() {
        String match = "'query': {'match': {'text': 'WORD'}}";
        query("join", Extra.THREADS, "has_child", "{'type': 'answer', 'score_mode': 'max', " + match + "}");
        query("join", Extra.THREADS, "has_parent", "{'parent_type': 'question', " + match + "}");
        aggregation(
                "join: children",
                Extra.THREADS,
                match,
                "'terms': {'field': 'topic'}, 'aggs': {'b': {'children': {'type': 'answer'}}}");
        query(
                "percolator",
                Extra.ALERTS,
                "percolate",
                "{'field': 'alert', 'document': {'text': '%s'}}".formatted("PHRASE ".repeat(10)));
    }

    private void addText() {
        query("text", null, "combined_fields", "{'query': 'WORD WORD', 'fields': ['title^3', 'body']}");
        query("text", null, "intervals", "{'body': {'match': {'query': 'PHRASE', 'max_gaps': 3, 'ordered': true}}}");
        query(
                "text",
                null,
                "span_near",
                "{'clauses': [{'span_term': {'body': 'WORD'}}, {'span_term': {'body': 'WORD'}}], 'slop': 5}");
        query(
                "text",
                null,
                "more_like_this",
                "{'fields': ['body'], 'like': 'PHRASE PHRASE PHRASE PHRASE', 'min_term_freq': 1}");
        reads.put("text: _terms_enum", new Read(null, "/_terms_enum", "{'field': 'subjects', 'string': 'STEM'}"));
        reads.put(
                "text: _termvectors",
                new Read(null, "/_termvectors/ID", "{'fields': ['body'], 'term_statistics': true}"));
        query("ranking", null, "distance_feature", "{'field': 'updated', 'origin': 'MONTH-01', 'pivot': '7d'}");
        search(
                "ranking: rescore",
                null,
                Searches.MATCH
                        + ", 'rescore': {'window_size': 100, 'query': {'rescore_query': {'match_phrase': {'body': 'PHRASE'}}}}");
        search(
                "ranking: collapse with inner_hits",
                null,
                Searches.MATCH + ", 'collapse': {'field': 'pos', 'inner_hits': {'name': 'best'}}");
        search("suggesters: term", null, "'suggest': {'a': {'text': 'WORDx', 'term': {'field': 'body'}}}");
        search("suggesters: phrase", null, "'suggest': {'a': {'text': 'PHRASEx', 'phrase': {'field': 'body'}}}");
        search(
                "suggesters: completion",
                Extra.TYPES,
                "'suggest': {'a': {'prefix': 'STEM', 'completion': {'field': 'start'}}}");
    }

    private void aggregation(String type, String query, String options) {
        aggregation("aggregations: " + type, null, query, "'%s': %s".formatted(type, options));
    }

    private void addAggregations() {
        aggregation("multi_terms", Searches.RANGE, "{'terms': [{'field': 'pos'}, {'field': 'subjects'}]}");
        aggregation("rare_terms", Searches.MATCH, "{'field': 'subjects'}");
        aggregation("significant_terms", Searches.MATCH, "{'field': 'subjects'}");
        aggregation("sampler", Searches.MATCH, "{}, 'aggs': {'b': {'terms': {'field': 'subjects'}}}");
        aggregation("auto_date_histogram", Searches.RANGE, "{'field': 'updated', 'buckets': 20}");
        aggregation("extended_stats", Searches.RANGE, "{'field': 'views'}");
        aggregation("weighted_avg", Searches.RANGE, "{'value': {'field': 'length'}, 'weight': {'field': 'views'}}");
        aggregation("median_absolute_deviation", Searches.RANGE, "{'field': 'views'}");
        aggregation(
                "aggregations: derivative",
                null,
                Searches.RANGE,
                WEEKS + ", 'aggs': {'b': {'derivative': {'buckets_path': '_count'}}}");
        aggregation(
                "aggregations: bucket_script",
                null,
                Searches.RANGE,
                WEEKS
                        + ", 'aggs': {'b': {'sum': {'field': 'views'}}, 'c': {'bucket_script': {'buckets_path': {'sum': 'b', 'n': '_count'}, 'script': 'params.sum / params.n'}}}");
    }
}
