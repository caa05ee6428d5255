package io.cleave.cli.load;

import io.cleave.cli.client.Client;
import io.cleave.cli.client.Reply;
import io.cleave.cli.terminal.CommandException;
import io.cleave.cli.terminal.Console;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The collection that is loaded, or an alias of it. */
final class Destination {
    private static final String FIELD_LIMIT = "index.mapping.total_fields.limit";
    private static final int DEFAULT_FIELD_LIMIT = 1000;
    /** Room for a key for each language or country in several objects. More than that are ids, not fields. */
    private static final int RAISED_FIELD_LIMIT = 10_000;

    private final Client client;
    private final String path;

    Destination(Client client, String name) {
        if (name.isBlank() || name.startsWith("_") || name.contains("*") || name.contains(",")) {
            throw new CommandException(
                    "--collection takes the name of one collection or alias, not " + Console.quote(name));
        }
        this.client = client;
        this.path = "/" + Client.encode(name);
    }

    /** Empty if there is no such collection. Of an alias's collections the last by name counts, as after a rollover. */
    Optional<KnownFields> fields() {
        Reply reply = client.get(path + "/_mapping");
        return reply.status() == 404
                ? Optional.empty()
                : reply.ok()
                        .propertyStream()
                        .max(Map.Entry.comparingByKey())
                        .map(last -> new KnownFields(last.getValue().path("mappings")));
    }

    /** Returns the fields that templates gave it. */
    KnownFields create(@Nullable Integer shards) {
        Reply reply = client.send(
                "PUT", path, shards == null ? Map.of() : Map.of("settings", Map.of("number_of_shards", shards)));
        return fields().orElseThrow(reply::failure);
    }

    /** Raises the default limit on fields if so many would pass it. A limit that somebody has set stays. */
    void makeRoom(int fields, Consumer<String> notes) {
        if (fields <= DEFAULT_FIELD_LIMIT
                || client.get(path + "/_settings?flat_settings=true").ok().findValue(FIELD_LIMIT) != null) {
            return;
        }
        client.send("PUT", path + "/_settings", Map.of(FIELD_LIMIT, RAISED_FIELD_LIMIT))
                .ok();
        notes.accept("The records need %d fields, so %s is now %d.".formatted(fields, FIELD_LIMIT, RAISED_FIELD_LIMIT));
    }

    void addFields(Map<String, FieldType> fields) {
        Map<String, Object> properties = new TreeMap<>();
        fields.forEach((name, type) -> properties.put(name, type.definition()));
        if (!properties.isEmpty()) {
            client.send("PUT", path + "/_mapping", Map.of("properties", properties))
                    .ok();
        }
    }

    Reply bulk(byte[] lines) {
        return client.send("POST", path + "/_bulk", "application/x-ndjson", lines);
    }

    void refresh() {
        client.send("POST", path + "/_refresh", "application/json", new byte[0]).ok();
    }
}
