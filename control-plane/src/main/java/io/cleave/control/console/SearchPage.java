package io.cleave.control.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cleave.control.access.Callers;
import io.cleave.control.leader.Leader;
import io.cleave.control.placement.Refusal;
import io.cleave.model.access.Privilege;
import io.cleave.model.error.CleaveException;
import io.cleave.model.text.Glob;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Health;
import io.cleave.model.topology.Topology;
import io.cleave.ui.Findings;
import io.cleave.ui.Links;
import io.cleave.ui.Slice;
import jakarta.servlet.http.HttpServletRequest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.util.UriUtils;
import tools.jackson.databind.JsonNode;

/** Searches with Lucene's query syntax. The facets and the time field come from the mapping. */
@Controller
final class SearchPage {
    private static final int PAGE = 20;
    private static final int WINDOW = 10_000;
    private static final int FACETS = 5;
    private static final int MOST_FACETS = 20;
    private static final List<String> SORTABLE =
            List.of("keyword", "date", "long", "integer", "short", "double", "float", "ip");
    private static final int BARS = 60;
    private static final int FIELDS_SHOWN = 8;
    private static final int CHARACTERS_SHOWN = 300;

    /** Marks the ends of a match. It is a character for private use, and never reaches the page. */
    private static final String MARK = "\ue000";

    private final Leader leader;
    private final DataApi data;

    SearchPage(Leader leader, DataApi data) {
        this.leader = leader;
        this.data = data;
    }

    @GetMapping("/search")
    String search(HttpServletRequest request, @RequestParam(defaultValue = "0") int from, Model model) {
        Links asked = new Links("", request.getParameterMap());
        List<String> names = data.call("GET", "/_cat/indices?format=json&h=index&s=index", null)
                .valueStream()
                .map(row -> row.path("index").asString())
                .filter(name -> Callers.current().rights().has(Privilege.READ, name))
                .limit(500)
                .toList();
        String index = asked.get("index").isBlank()
                ? names.stream().findFirst().orElse("*")
                : asked.get("index").strip();
        model.addAttribute("names", names).addAttribute("index", index);
        try {
            requireServing(index);
            String path = "/" + UriUtils.encode(index, UTF_8);
            JsonNode fields =
                    data.call("GET", path + "/_field_caps?fields=*", null).path("fields");
            List<String> dates = ofType(fields, "date");
            String time = dates.contains(asked.get("time"))
                    ? asked.get("time")
                    : dates.stream().findFirst().orElse(null);
            List<String> keywords = ofType(fields, "keyword");
            List<String> ticked = keywords.stream()
                    .filter(asked.all("facet")::contains)
                    .limit(MOST_FACETS)
                    .toList();
            List<String> facets =
                    ticked.isEmpty() ? keywords.stream().limit(FACETS).toList() : ticked;
            List<String> sortable = SORTABLE.stream()
                    .flatMap(type -> ofType(fields, type).stream())
                    .sorted()
                    .toList();
            model.addAttribute("dates", dates)
                    .addAttribute("time", time)
                    .addAttribute("keywords", keywords)
                    .addAttribute("ticked", ticked)
                    .addAttribute("sortable", sortable);
            model.addAttribute(
                    "found",
                    find(
                            path + "/_search",
                            asked,
                            facets,
                            time,
                            sortable.contains(asked.get("sort")),
                            Math.clamp(from, 0, WINDOW - PAGE)));
        } catch (CleaveException refusal) {
            model.addAttribute("refusal", refusal.reason());
        }
        return "search";
    }

    /** A node would wait a minute for a shard that cannot serve. */
    private void requireServing(String expression) {
        Topology topology = leader.activeLeader().published().topology();
        List<String> patterns = DataApi.list(expression);
        if (patterns.stream().anyMatch(pattern -> pattern.startsWith("-"))) {
            return;
        }
        for (DocumentCollection collection : topology.published()) {
            Stream.concat(Stream.of(collection.name()), collection.definition().aliases().keySet().stream())
                    .filter(name -> Glob.matchesAny(patterns, name)
                            && Callers.current().rights().has(Privilege.READ, name))
                    .filter(_ -> Health.of(topology, collection).status() == Health.Colour.RED)
                    .findFirst()
                    .ifPresent(name -> {
                        throw Refusal.of(
                                "a shard of %s has no copy that can serve, so a search would miss documents. Bring its node back."
                                        .formatted(name));
                    });
        }
    }

    private static List<String> ofType(JsonNode fields, String type) {
        return fields.propertyStream()
                .filter(field -> !field.getKey().startsWith("_")
                        && field.getValue().size() == 1
                        && field.getValue().path(type).path("aggregatable").asBoolean(false))
                .map(Map.Entry::getKey)
                .sorted()
                .toList();
    }

    private Findings find(
            String path, Links asked, List<String> facets, @Nullable String time, boolean sorted, int from) {
        Map<String, Object> query = SearchQuery.of(asked, time);
        Map<String, Object> aggregations = new HashMap<>();
        IntStream.range(0, facets.size())
                .forEach(i ->
                        aggregations.put("facet" + i, Map.of("terms", Map.of("field", facets.get(i), "size", 8))));
        Map<String, Object> body = new HashMap<>(
                Map.of("query", query, "from", from, "size", PAGE, "track_total_hits", true, "aggs", aggregations));
        if (time != null) {
            aggregations.put("first", Map.of("min", Map.of("field", time)));
            aggregations.put("last", Map.of("max", Map.of("field", time)));
            if (asked.get("q").isBlank()) {
                body.put("sort", List.of(Map.of(time, Map.of("order", "desc", "unmapped_type", "date"))));
            }
        }
        if (sorted) {
            body.put(
                    "sort", List.of(Map.of(asked.get("sort"), asked.get("order").equals("asc") ? "asc" : "desc")));
        }
        if (!asked.get("q").isBlank()) {
            body.put(
                    "highlight",
                    Map.of(
                            "fields",
                            Map.of("*", Map.of()),
                            "pre_tags",
                            List.of(MARK),
                            "post_tags",
                            List.of(MARK),
                            "number_of_fragments",
                            1,
                            "fragment_size",
                            CHARACTERS_SHOWN,
                            "highlight_query",
                            SearchQuery.words(asked)));
        }
        JsonNode answer = data.call("POST", path, body);
        List<Findings.Facet> counted = new ArrayList<>();
        for (int i = 0; i < facets.size(); i++) {
            Map<String, Long> counts = new LinkedHashMap<>();
            answer.at("/aggregations/facet" + i + "/buckets")
                    .forEach(bucket -> counts.put(
                            bucket.path("key").asString(),
                            bucket.path("doc_count").asLong()));
            // A field whose every value is different is no way to narrow a search.
            if (counts.values().stream().anyMatch(count -> count > 1)) {
                counted.add(new Findings.Facet(facets.get(i), counts));
            }
        }
        long total = answer.at("/hits/total/value").asLong(0);
        return new Findings(
                answer.path("took").asLong(0),
                total,
                new Slice<>(
                        answer.at("/hits/hits")
                                .valueStream()
                                .map(SearchPage::document)
                                .toList(),
                        from,
                        PAGE,
                        Math.min(total, WINDOW)),
                counted,
                time == null ? List.of() : bars(path, query, time, answer.path("aggregations")));
    }

    /** The width of a bar depends on the span of the matches, so this takes a second search. */
    private List<Findings.Bar> bars(String path, Map<String, Object> query, String time, JsonNode span) {
        if (!span.at("/first/value").isNumber()) {
            return List.of();
        }
        long width = (long) ((span.at("/last/value").asDouble()
                                - span.at("/first/value").asDouble())
                        / BARS)
                + 1;
        Map<String, Object> histogram = Map.of("date_histogram", Map.of("field", time, "fixed_interval", width + "ms"));
        return data.call("POST", path, Map.of("query", query, "size", 0, "aggs", Map.of("time", histogram)))
                .at("/aggregations/time/buckets")
                .valueStream()
                .map(bucket -> new Findings.Bar(
                        bucket.path("key").asLong(),
                        bucket.path("key").asLong() + width,
                        bucket.path("doc_count").asLong()))
                .toList();
    }

    private static Findings.Document document(JsonNode hit) {
        Map<String, List<Findings.Words>> fields = new LinkedHashMap<>();
        hit.path("_source").propertyStream().limit(FIELDS_SHOWN).forEach(field -> {
            String text = field.getValue().isString()
                    ? field.getValue().asString()
                    : field.getValue().toString();
            fields.put(
                    field.getKey(),
                    List.of(new Findings.Words(
                            text.length() > CHARACTERS_SHOWN ? text.substring(0, CHARACTERS_SHOWN) + "…" : text,
                            false)));
        });
        hit.path("highlight")
                .propertyStream()
                .filter(field -> !field.getKey().endsWith(".keyword"))
                .limit(FIELDS_SHOWN)
                .forEach(field -> {
                    String[] stretches = field.getValue().path(0).asString().split(MARK, -1);
                    fields.put(
                            field.getKey(),
                            IntStream.range(0, stretches.length)
                                    .mapToObj(at -> new Findings.Words(stretches[at], at % 2 == 1))
                                    .toList());
                });
        return new Findings.Document(
                hit.path("_index").asString(),
                hit.path("_id").asString(),
                fields,
                hit.path("_source").toPrettyString());
    }
}
