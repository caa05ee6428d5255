package io.cleave.node.rest.http;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The query that {@code q} and the parameters that go with it make. */
public final class UrlQuery {
    private UrlQuery() {}

    /** In the JSON form of a body's query; null without {@code q}. */
    public static @Nullable Map<String, Object> read(Request request) {
        if (!request.has("q")) {
            return null;
        }
        Map<String, Object> options = new HashMap<>();
        Map.of("q", "query", "df", "default_field", "default_operator", "default_operator", "analyzer", "analyzer")
                .forEach((name, option) -> options.compute(option, (_, _) -> request.string(name)));
        Stream.of("analyze_wildcard", "lenient")
                .filter(request::has)
                .forEach(name -> options.put(name, request.flag(name, false)));
        return Map.of("query_string", options);
    }
}
