package io.cleave.node.rest.search;

import io.cleave.engine.schema.source.SourceFilter;
import io.cleave.engine.search.run.SearchRequest;
import io.cleave.engine.search.run.SearchResult;
import io.cleave.engine.support.concurrent.Cancellation;
import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Json;
import io.cleave.node.coordination.search.Preference;
import io.cleave.node.coordination.search.SearchOptions;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.UrlQuery;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.lucene.util.BytesRef;

/** Moves the parameters of a URL into the body of its search, where they take precedence. */
final class SearchParameters {
    static final String ALLOW_PARTIAL = "allow_partial_search_results";

    private static final Set<String> SCALARS = Set.of(
            "from",
            "size",
            "timeout",
            "terminate_after",
            "explain",
            "version",
            "seq_no_primary_term",
            "track_scores",
            "include_named_queries_score",
            "track_total_hits",
            "min_score");

    private SearchParameters() {}

    /** What the URL says, in the form of a body. */
    static Map<String, Object> read(Request request) {
        Map<String, Object> body = new HashMap<>();
        for (String name : request.parameterNames()) {
            if (SCALARS.contains(name)) {
                body.put(name, valueOf(request, name));
            } else if (name.equals("stored_fields") || name.equals("docvalue_fields")) {
                body.put(name, request.list(name));
            }
        }
        if (request.has("sort")) {
            body.put(
                    "sort",
                    request.list("sort").stream()
                            .map(SearchParameters::criterion)
                            .toList());
        }
        SourceFilter source = SourceFilter.fromParameters(request::string);
        if (source != null) {
            body.put("_source", source.toJson());
        }
        if (request.has("suggest_field")) {
            Map<String, Object> term = Map.of(
                    "field",
                    request.string("suggest_field", ""),
                    "size",
                    request.integer("suggest_size", 5),
                    "suggest_mode",
                    request.string("suggest_mode", "missing"));
            body.put(
                    "suggest",
                    Map.of(
                            term.getOrDefault("field", ""),
                            Map.of("text", request.string("suggest_text", request.string("q", "")), "term", term)));
        }
        Map<String, Object> query = UrlQuery.read(request);
        if (query != null) {
            body.put("query", query);
        }
        return body;
    }

    static String valueOf(Request request, String name) {
        String value = request.string(name, "");
        return value.isEmpty() ? "true" : value;
    }

    private static Object criterion(String text) {
        int colon = text.lastIndexOf(':');
        return colon < 0 ? text : Map.of(text.substring(0, colon), text.substring(colon + 1));
    }

    /** Accepts what tunes Elasticsearch's caches and fan-out. No answer is cached here. */
    static void acceptHints(Request request) {
        List.of("request_cache", "ccs_minimize_roundtrips", "ignore_throttled")
                .forEach(name -> request.flag(name, false));
        List.of("max_concurrent_shard_requests", "pre_filter_shard_size", "max_concurrent_searches")
                .forEach(name -> request.integer(name, 0));
        var _ = request.string("stats");
    }

    static SearchOptions options(Request request) {
        int batchSize = request.integer("batched_reduce_size", SearchOptions.DEFAULT_BATCH_SIZE);
        if (batchSize < 2) {
            throw Errors.illegalArgument("batchedReduceSize must be >= 2");
        }
        return new SearchOptions(
                Preference.parse(request.string("routing"), request.string("preference")),
                sharesStatistics(request.string("search_type", "query_then_fetch")),
                request.has(ALLOW_PARTIAL) ? (Boolean) request.flag(ALLOW_PARTIAL, false) : null,
                batchSize,
                Cancellation.ofRequest());
    }

    static SearchResult.Style style(Request request) {
        return new SearchResult.Style(
                request.flag("typed_keys", false), request.flag("rest_total_hits_as_int", false), System.nanoTime());
    }

    /** Whether the {@code search_type} asks for the term statistics of all shards. */
    static boolean sharesStatistics(String searchType) {
        return switch (searchType) {
            case "query_then_fetch" -> false;
            case "dfs_query_then_fetch" -> true;
            default -> throw Errors.illegalArgument("No search type for [%s]".formatted(searchType));
        };
    }

    /** The search that a body and these overrides make. The body's bytes are kept if nothing changes them. */
    static SearchRequest combine(
            BytesRef body, Map<String, Object> overrides, boolean countsAll, boolean totalAsNumber) {
        Map<String, Object> json = body.length == 0 ? new HashMap<>() : Json.readObject(body);
        json.putAll(overrides);
        boolean defaulted = (countsAll || totalAsNumber) && json.putIfAbsent("track_total_hits", true) == null;
        SearchRequest search = body.length == 0 || defaulted || !overrides.isEmpty()
                ? SearchRequest.of(json)
                : SearchRequest.parse(body, json);
        if (totalAsNumber && search.countUpTo() >= 0 && search.countUpTo() < Integer.MAX_VALUE) {
            throw Errors.illegalArgument(
                    "[rest_total_hits_as_int] cannot be used if the tracking of total hits is not accurate, got "
                            + search.countUpTo());
        }
        return search;
    }
}
