package io.cleave.cli.local;

import io.cleave.cli.terminal.CommandException;
import java.io.IOException;
import java.time.LocalDate;
import java.util.List;
import java.util.Random;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A small collection of made-up books, the same on every machine. */
final class Sample {
    static final String NAME = "sample";
    static final int SHARDS = 2;
    static final String SEARCH = "{\"query\":{\"match\":{\"title\":\"river\"}},\"size\":3}";

    enum State {
        ABSENT,
        LOADING,
        LOADED
    }

    private static final int BOOKS = 1000;

    private static final List<String> MOODS = List.of(
            "Silent", "Burning", "Last", "Hidden", "Broken", "Golden", "Restless", "Distant", "Frozen", "Patient");
    private static final List<String> THINGS =
            List.of("Compass", "Lantern", "Letter", "Orchard", "Clock", "Voyage", "Garden", "Bridge", "Map", "Tower");
    private static final List<String> PLACES =
            List.of("River", "Mountain", "Harbour", "Desert", "Forest", "Island", "Valley", "City", "Marsh", "Coast");
    private static final List<String> GENRES =
            List.of("adventure", "history", "mystery", "poetry", "science", "travel");

    record Book(String title, String genre, int pages, String published) {}

    private Sample() {}

    static boolean exists(Api api, Layout layout) throws InterruptedException {
        return api.probe(layout.port(), "/" + NAME).isPresent();
    }

    /** The ids are fixed, so loading again after an interruption doubles nothing. */
    static void load(Api api, Layout layout) throws IOException, InterruptedException {
        if (!exists(api, layout)) {
            api.call("PUT", layout.port(), "/" + NAME, "application/json", definition(Math.min(1, layout.nodes() - 1)));
        }
        JsonNode answer =
                api.call("POST", layout.port(), "/" + NAME + "/_bulk?refresh=true", "application/x-ndjson", bulk());
        if (answer.path("errors").asBoolean(true)) {
            throw new CommandException("the sample could not be loaded: " + answer.findValue("error"));
        }
    }

    private static String definition(int replicas) {
        return """
                {"settings": {"number_of_shards": %d, "number_of_replicas": %d},
                 "mappings": {"properties": {"title": {"type": "text"}, "genre": {"type": "keyword"},
                                             "pages": {"type": "integer"}, "published": {"type": "date"}}}}""".formatted(SHARDS, replicas);
    }

    private static String bulk() {
        Random random = new Random(1);
        StringBuilder lines = new StringBuilder();
        for (int id = 0; id < BOOKS; id++) {
            Book book = new Book(
                    "The %s %s of the %s"
                            .formatted(MOODS.get(id % 10), THINGS.get(id / 10 % 10), PLACES.get(id / 100 % 10)),
                    GENRES.get(random.nextInt(GENRES.size())),
                    random.nextInt(80, 900),
                    LocalDate.of(1950, 1, 1).plusDays(random.nextInt(27_000)).toString());
            lines.append("{\"index\":{\"_id\":\"")
                    .append(id + 1)
                    .append("\"}}\n")
                    .append(JsonMapper.shared().writeValueAsString(book))
                    .append('\n');
        }
        return lines.toString();
    }
}
