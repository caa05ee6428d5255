package io.cleave.cli.load;

import static java.util.Objects.requireNonNullElse;

import io.cleave.cli.bulk.Document;
import io.cleave.cli.bulk.Place;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Makes documents of JSON records. A record is a source, which may hold {@code _id}; a hit with a {@code _source}, as
 * dumps have them; or an action line of {@code _bulk}, which speaks of the next record.
 */
final class JsonRecords {
    private static final JsonFactory STRICT = new JsonFactory();
    private static final Set<String> ACTIONS = Set.of("index", "create", "update", "delete");
    private static final Set<String> ACTION_KEYS = Set.of("_index", "_type", "_id", "routing");

    private record Action(Place place, String verb, JsonNode target) {}

    private final @Nullable String idField;
    private final Sink sink;
    private @Nullable Action pending;

    JsonRecords(@Nullable String idField, Sink sink) {
        this.idField = idField;
        this.sink = sink;
    }

    static JsonParser parser(String json) {
        return STRICT.createParser(ObjectReadContext.empty(), json);
    }

    /** Without the parser's advice to programmers. */
    static String describe(JacksonException damage) {
        return "not valid JSON: "
                + damage.getOriginalMessage()
                        .replaceFirst("(?s)(: enable `| \\(start marker| \\(for \\w+ starting).*", "");
    }

    void add(Place place, String record) {
        Action action = pending;
        pending = null;
        try {
            Map<String, String> top = topLevel(record);
            if (top == null) {
                sink.reject(place, "a record must be one JSON object");
            } else if (action != null && !action.verb.equals("update")) {
                accept(
                        place,
                        top,
                        record,
                        action.target.path("_id").asString(null),
                        action.target.path("routing").asString(null));
            } else if (action == null
                    && !(top.size() == 1 && ACTIONS.containsAll(top.keySet()) && takeAction(place, record))) {
                String source = top.containsKey("_source")
                        ? rewritten(record, "_source")
                        : top.containsKey("_id") ? rewritten(record, null) : record;
                accept(
                        place,
                        top.containsKey("_source") ? requireNonNullElse(topLevel(source), Map.of()) : top,
                        source,
                        top.get("_id"),
                        top.get("_routing"));
            }
        } catch (JacksonException damage) {
            sink.reject(place, describe(damage));
        }
    }

    void end() {
        if (pending != null) {
            sink.reject(pending.place, "no document follows this action");
        }
    }

    private void accept(
            Place place, Map<String, String> top, String source, @Nullable String ownId, @Nullable String routing) {
        String id = idField == null ? ownId : top.getOrDefault(idField, "");
        if (id != null && id.isEmpty()) {
            sink.reject(place, "%s holds no text or number to be the id".formatted(requireNonNullElse(idField, "_id")));
        } else {
            sink.accept(new Document(place, id, routing, source));
        }
    }

    private boolean takeAction(Place place, String record) {
        Map.Entry<String, JsonNode> only =
                JsonMapper.shared().readTree(record).properties().iterator().next();
        if (!only.getValue().isObject()
                || !ACTION_KEYS.containsAll(only.getValue().propertyNames())) {
            return false;
        }
        String verb = only.getKey();
        if (verb.equals("update") || verb.equals("delete")) {
            sink.reject(place, "the action %s is for _bulk: load only adds documents".formatted(verb));
        }
        pending = verb.equals("delete") ? null : new Action(place, verb, only.getValue());
        return true;
    }

    /** The keys of an object, with the text of those that may be an id or a routing; null if it is no single object. */
    private @Nullable Map<String, String> topLevel(String record) {
        try (JsonParser parser = parser(record)) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                return null;
            }
            Map<String, String> top = new HashMap<>();
            for (String key; (key = parser.nextName()) != null; parser.skipChildren()) {
                JsonToken token = parser.nextToken();
                boolean wanted = key.equals(idField) || key.equals("_id") || key.equals("_routing");
                top.put(
                        key,
                        wanted && (token.isNumeric() || token == JsonToken.VALUE_STRING) ? parser.getString() : "");
                if (key.equals("_id") && token == JsonToken.START_OBJECT) {
                    // As MongoDB exports it.
                    top.put(
                            key,
                            JsonMapper.shared().readTree(record).at("/_id/$oid").asString(""));
                }
            }
            return parser.nextToken() == null ? top : null;
        }
    }

    /** The value of one key; or without a key, the record less its id and routing. */
    private static String rewritten(String record, @Nullable String only) {
        return JsonFile.write(json -> {
            try (JsonParser parser = parser(record)) {
                parser.nextToken();
                if (only == null) {
                    json.writeStartObject();
                }
                for (String key; (key = parser.nextName()) != null; parser.skipChildren()) {
                    parser.nextToken();
                    if (only == null ? !key.equals("_id") && !key.equals("_routing") : key.equals(only)) {
                        JsonFile.copy(parser, only == null ? json.writeName(key) : json);
                    }
                }
            }
        });
    }
}
