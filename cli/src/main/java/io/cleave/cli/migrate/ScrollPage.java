package io.cleave.cli.migrate;

import io.cleave.cli.bulk.Document;
import io.cleave.cli.bulk.Place;
import io.cleave.cli.client.Reply;
import io.cleave.cli.terminal.CommandException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.json.JsonMapper;

/** One answer of a scroll. Each source is kept as the text that it was, so that no number or escape changes. */
record ScrollPage(String scrollId, List<Document> documents) {
    /** Elasticsearch 9.2 and later leave vectors out of a source unless they are asked for. Others may refuse the question. */
    static ScrollPage first(
            Function<Map<String, Object>, Reply> source, Map<String, Object> search, String collection) {
        Map<String, Object> withVectors = new HashMap<>(search);
        withVectors.put("_source", Map.of("exclude_vectors", false));
        Reply reply = source.apply(withVectors);
        return read(
                reply.status() == 400 && reply.text().contains("exclude_vectors") ? source.apply(search) : reply,
                collection);
    }

    static ScrollPage read(Reply reply, String collection) {
        if (reply.status() != 200) {
            throw reply.failure();
        }
        String scrollId = "";
        List<Document> documents = new ArrayList<>();
        try (JsonParser json = JsonMapper.shared().createParser(reply.text().toCharArray())) {
            for (JsonToken token = json.nextToken(); token != null; token = json.nextToken()) {
                if (token == JsonToken.START_OBJECT
                        && json.streamReadContext().pathAsPointer().toString().startsWith("/hits/hits/")) {
                    documents.add(readHit(json, reply.text(), collection));
                } else if (token.isScalarValue()) {
                    String path = json.streamReadContext().pathAsPointer().toString();
                    if (path.equals("/_scroll_id")) {
                        scrollId = json.getString();
                    } else if ((path.equals("/timed_out") && token == JsonToken.VALUE_TRUE)
                            || (path.equals("/_shards/failed") && json.getIntValue() > 0)) {
                        throw new CommandException(
                                "%s could read only a part of %s; run the import again when it is well"
                                        .formatted(reply.server(), collection));
                    }
                }
            }
        } catch (JacksonException failure) {
            throw new CommandException("%s gave an answer that cannot be read: %s"
                    .formatted(reply.server(), failure.getOriginalMessage()));
        }
        return new ScrollPage(scrollId, documents);
    }

    private static Document readHit(JsonParser json, String text, String collection) {
        Map<String, String> values = new HashMap<>();
        for (String name = json.nextName(); name != null; name = json.nextName()) {
            if (json.nextToken().isScalarValue()) {
                values.put(name, json.getString());
            } else {
                int start = (int) json.currentTokenLocation().getCharOffset();
                json.skipChildren();
                // JSON has raw line breaks only between its tokens.
                values.put(
                        name,
                        text.substring(start, (int) json.currentLocation().getCharOffset())
                                .replace('\n', ' ')
                                .replace('\r', ' '));
            }
        }
        Place place = new Place(collection + "/" + values.get("_id"), 0);
        String source = values.get("_source");
        if (source == null) {
            throw place.refusal("the document has no _source");
        }
        return new Document(place, values.get("_id"), values.get("_routing"), source);
    }
}
