package io.cleave.node.documentapi;

import io.cleave.node.documentapi.BulkParser.Parsed;
import io.cleave.node.http.Endpoints;
import io.cleave.node.http.Errors;
import io.cleave.node.http.Handler;
import io.cleave.node.http.Json;
import io.cleave.node.http.Request;
import io.cleave.node.http.Response;
import io.cleave.node.http.Routes;
import io.cleave.node.source.SourceFilter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.springframework.stereotype.Component;
import tools.jackson.core.JsonGenerator;

/** Writes many documents, each with an outcome of its own. */
@Component
final class BulkEndpoint implements Endpoints {
    /** What an item is charged beside its bytes, so that a body of a million tiny ones cannot fill the heap. */
    private static final int ITEM_BYTES = 256;

    private static final int ITEMS_PER_CHARGE = 128;
    private static final int ANSWER_BYTES_PER_ITEM = 208;

    private final ItemWriter writer;

    BulkEndpoint(ItemWriter writer) {
        this.writer = writer;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(this::bulk, "POST,PUT /_bulk", "POST,PUT /{index}/_bulk");
    }

    private Handler.Work bulk(Request request) {
        long start = System.nanoTime();
        Map<String, String> defaults = new HashMap<>();
        defaults.compute("_index", (_, _) -> request.optionalVariable("index"));
        defaults.compute("routing", (name, _) -> request.string(name));
        defaults.compute("pipeline", (name, _) -> request.string(name));
        defaults.put("require_alias", Boolean.toString(request.flag("require_alias", false)));
        BulkParser parser =
                new BulkParser(request.requiredBody(), defaults, SourceFilter.fromParameters(request::string));
        WriteOptions options = WriteOptions.of(request);
        return () -> {
            List<Parsed> lines = new ArrayList<>();
            List<Item> items = new ArrayList<>();
            for (Parsed line = parser.next(); line != null; line = parser.next()) {
                lines.add(line);
                if (line instanceof Parsed.Valid(Item item)) {
                    items.add(item);
                }
                if (lines.size() % ITEMS_PER_CHARGE == 0) {
                    request.charge(ITEMS_PER_CHARGE * ITEM_BYTES);
                }
            }
            if (lines.isEmpty()) {
                throw Errors.invalid("no requests added");
            }
            return answer(lines, writer.write(items, options), start);
        };
    }

    private static Response answer(List<Parsed> lines, List<Outcome> outcomes, long start) {
        boolean errors = outcomes.size() < lines.size() || outcomes.stream().anyMatch(Outcome.Failed.class::isInstance);
        return Response.json(200, Json.write(64 + lines.size() * ANSWER_BYTES_PER_ITEM, json -> {
            json.writeStartObject()
                    .writeBooleanProperty("errors", errors)
                    .writeNumberProperty("took", TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start))
                    .writeArrayPropertyStart("items");
            Iterator<Outcome> written = outcomes.iterator();
            for (Parsed line : lines) {
                switch (line) {
                    case Parsed.Valid(Item item) -> writeItem(json, item.verb(), written.next());
                    case Parsed.Invalid(Item.Verb verb, Outcome.Failed outcome) -> writeItem(json, verb, outcome);
                }
            }
            json.writeEndArray().writeEndObject();
        }));
    }

    private static void writeItem(JsonGenerator json, Item.Verb verb, Outcome outcome) {
        outcome.writeProperties(json.writeStartObject().writeObjectPropertyStart(verb.label()));
        json.writeNumberProperty("status", outcome.status()).writeEndObject().writeEndObject();
    }
}
