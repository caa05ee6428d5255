package io.cleave.node.rest.documents;

import io.cleave.engine.schema.source.SourceFilter;
import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.memory.Heap;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.node.coordination.documents.BulkParser;
import io.cleave.node.coordination.documents.BulkParser.Parsed;
import io.cleave.node.coordination.documents.Item;
import io.cleave.node.coordination.documents.ItemResult;
import io.cleave.node.coordination.documents.ItemWriter;
import io.cleave.node.coordination.documents.WriteOptions;
import io.cleave.node.rest.common.CommonParameters;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.lucene.util.BytesRef;
import org.springframework.stereotype.Component;
import tools.jackson.core.JsonGenerator;

/** Writes many documents, each with an outcome of its own. */
@Component
final class BulkEndpoint implements Endpoints {
    /** An item's objects, its outcome and its line of the answer, beside what it has of the body. */
    private static final int ITEM_BYTES = 640;

    private static final int ANSWER_BYTES_PER_ITEM = 208;

    private final ItemWriter writer;

    BulkEndpoint(ItemWriter writer) {
        this.writer = writer;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(Need.WRITE, this::bulk, "POST,PUT /_bulk", "POST,PUT /{index}/_bulk");
    }

    private Handler.Work bulk(Request request) {
        long start = System.nanoTime();
        Map<String, String> defaults = new HashMap<>();
        defaults.compute("_index", (_, _) -> request.optionalVariable("index"));
        defaults.compute("routing", (name, _) -> request.string(name));
        defaults.compute("pipeline", (name, _) -> request.string(name));
        defaults.put("require_alias", Boolean.toString(request.flag("require_alias", false)));
        if (request.flag("require_data_stream", false)) {
            defaults.put("require_data_stream", "true");
        }
        BytesRef body = request.requiredBody();
        // The answer repeats the name for each item.
        int itemBytes = ITEM_BYTES + defaults.getOrDefault("_index", "").length();
        BulkParser parser = new BulkParser(body, defaults, SourceFilter.fromParameters(request::string));
        WriteOptions options = CommonParameters.writeOptions(request);
        return () -> {
            MemoryAccount memory = MemoryAccount.current();
            List<Parsed> lines = new ArrayList<>();
            List<Item> items = new ArrayList<>();
            for (Parsed line = parser.next(); line != null; line = parser.next()) {
                lines.add(line);
                if (line instanceof Parsed.Valid(Item item)) {
                    items.add(item);
                }
                if ((long) lines.size() * itemBytes + body.length > Heap.ONE_REQUEST / 4 * 3) {
                    throw new CleaveException(
                            ErrorCode.CONTENT_TOO_LONG,
                            "the bulk is above the limit of %d bytes, in which each item counts %d beside its own; send it in parts"
                                    .formatted(Heap.ONE_REQUEST / 4 * 3, itemBytes));
                }
                memory.charge(itemBytes
                        + (line instanceof Parsed.Invalid(var _, ItemResult.Failed failed) ? failed.bytes() : 0));
            }
            if (lines.isEmpty()) {
                throw Errors.invalid("no requests added");
            }
            List<ItemResult> outcomes = writer.write(items, options);
            // The answer was charged before anything was written, and must not be refused now.
            return MemoryAccount.UNMETERED.run(() -> answer(lines, outcomes, start));
        };
    }

    private static Response answer(List<Parsed> lines, List<ItemResult> outcomes, long start) {
        boolean errors =
                outcomes.size() < lines.size() || outcomes.stream().anyMatch(ItemResult.Failed.class::isInstance);
        return Response.json(200, Json.write(64 + lines.size() * ANSWER_BYTES_PER_ITEM, json -> {
            // Fluent Bit looks for the bytes "errors":false,"items":[ in an answer that is too long for it to parse.
            json.writeStartObject()
                    .writeNumberProperty("took", TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start))
                    .writeBooleanProperty("errors", errors)
                    .writeArrayPropertyStart("items");
            Iterator<ItemResult> written = outcomes.iterator();
            for (Parsed line : lines) {
                switch (line) {
                    case Parsed.Valid(Item item) -> writeItem(json, item.verb(), written.next());
                    case Parsed.Invalid(Item.Verb verb, ItemResult.Failed outcome) -> writeItem(json, verb, outcome);
                }
            }
            json.writeEndArray().writeEndObject();
        }));
    }

    private static void writeItem(JsonGenerator json, Item.Verb verb, ItemResult outcome) {
        outcome.writeProperties(json.writeStartObject().writeObjectPropertyStart(verb.label()));
        json.writeNumberProperty("status", outcome.status()).writeEndObject().writeEndObject();
    }
}
