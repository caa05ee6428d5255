package io.cleave.tests.wide;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.tests.harness.Api;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Short forms for the tests of this package. */
public final class Requests {
    static final Duration PATIENCE = Duration.ofMinutes(3);

    private static final JsonMapper RELAXED = JsonMapper.builder()
            .enable(JsonReadFeature.ALLOW_SINGLE_QUOTES, JsonReadFeature.ALLOW_UNQUOTED_PROPERTY_NAMES)
            .build();

    private Requests() {}

    /** Reads JSON whose names need no quotes, and whose strings may have single ones. */
    public static JsonNode json(String relaxed) {
        return RELAXED.readTree(relaxed);
    }

    static void settings(Api node, String relaxed) {
        node.put("/_cluster/settings", json("{persistent: %s}".formatted(relaxed)))
                .ok();
    }

    /** Writes documents whose ids are their positions, and refreshes. */
    static void load(Api node, String collection, List<String> documents) {
        String lines = IntStream.range(0, documents.size())
                .mapToObj(id -> "{\"index\":{\"_id\":\"%d\"}}\n%s\n".formatted(id, json(documents.get(id))))
                .collect(Collectors.joining());
        JsonNode answer =
                node.post("/%s/_bulk?refresh=true".formatted(collection), lines).ok();
        assertThat(answer.findValues("error")).isEmpty();
    }

    static List<String> texts(JsonNode array, String pointer) {
        return array.valueStream()
                .map(element -> element.at(pointer).asString())
                .toList();
    }

    static List<String> hits(JsonNode answer, String pointer) {
        return texts(answer.at("/hits/hits"), pointer);
    }

    /** The sum of the metrics whose lines match at their start. */
    static long metric(Api node, String pattern) {
        return node.get("/actuator/prometheus")
                .text()
                .lines()
                .filter(line -> line.matches(pattern + "[{ ].*"))
                .mapToLong(line -> (long) Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                .sum();
    }
}
