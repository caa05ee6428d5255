package io.cleave.control.console;

import io.cleave.ui.Links;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The query that the search form asks for. */
final class SearchQuery {
    /** A slash is part of a word, as in AC/DC, unless it belongs to a regular expression after a field's name. */
    private static final Pattern SLASH = Pattern.compile("\\\\.|:/[^/\\s]+/(?=[\\s)]|$)|(/)");

    private SearchQuery() {}

    static Map<String, Object> of(Links asked, @Nullable String time) {
        List<Object> filters = new ArrayList<>();
        for (String chosen : asked.all("is")) {
            String[] parts = chosen.split("=", 2);
            filters.add(Map.of("term", Map.of(parts[0], parts[parts.length - 1])));
        }
        if (time != null) {
            filters.addAll(range(time, "gte", asked.get("since"), "epoch_millis"));
            filters.addAll(range(time, "lt", asked.get("until"), "epoch_millis"));
            filters.addAll(range(time, "gte", wholeDay(asked.get("first")), "yyyy-MM-dd"));
            filters.addAll(range(time, "lte", wholeDay(asked.get("last")), "yyyy-MM-dd"));
        }
        return Map.of("bool", Map.of("must", words(asked), "filter", filters));
    }

    static Map<String, Object> words(Links asked) {
        String words = SLASH.matcher(asked.get("q"))
                .replaceAll(found -> Matcher.quoteReplacement(found.group(1) == null ? found.group() : "\\/"));
        return words.isBlank()
                ? Map.of("match_all", Map.of())
                : Map.of("query_string", Map.of("query", words, "default_operator", "and"));
    }

    private static String wholeDay(String day) {
        return day.isEmpty() ? "" : day + "||/d";
    }

    private static List<Object> range(String field, String bound, String value, String format) {
        return value.isEmpty()
                ? List.of()
                : List.of(Map.of("range", Map.of(field, Map.of(bound, value, "format", format))));
    }
}
