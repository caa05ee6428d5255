package io.cleave.engine.schema.source;

import io.cleave.engine.support.json.Json;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/**
 * One nested document's part of a source. It is <em>wrapped</em> in an object, under its full path, so that filters,
 * {@code fields} and highlighting read it as they read a whole source.
 */
public final class NestedSource {
    private final String path;
    private final JsonParser parser;
    private final JsonGenerator out;
    private int toSkip;

    private NestedSource(String path, int position, JsonParser parser, JsonGenerator out) {
        this.path = path;
        this.toSkip = position;
        this.parser = parser;
        this.out = out;
    }

    /** The position counts all the objects under the path, from 0. */
    public static BytesRef wrapped(BytesRef source, String path, int position) {
        return Json.write(json -> {
            try (JsonParser parser = SourceValues.open(source)) {
                new NestedSource(path, position, parser, json.writeStartObject()).find("");
                json.writeEndObject();
            }
        });
    }

    /** The object itself, which is empty if a filter has left nothing of it. */
    public static BytesRef unwrapped(BytesRef wrapped) {
        return Json.properties(wrapped).values().stream().findFirst().orElseGet(() -> new BytesRef("{}"));
    }

    private void find(String at) {
        if (toSkip < 0 || !(at.isEmpty() || (path + ".").startsWith(at + ".") || at.startsWith(path + "."))) {
            parser.skipChildren();
        } else if (at.length() > path.length()) {
            // A dotted name that reaches into the path makes a nested document of its own.
            take(at.substring(path.length() + 1));
        } else if (parser.hasToken(JsonToken.START_ARRAY)) {
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                find(at);
            }
        } else if (parser.hasToken(JsonToken.START_OBJECT) && at.equals(path)) {
            take(null);
        } else if (parser.hasToken(JsonToken.START_OBJECT)) {
            for (String name; (name = parser.nextName()) != null; ) {
                parser.nextToken();
                find(at.isEmpty() ? name : at + "." + name);
            }
        }
    }

    private void take(@Nullable String soleKey) {
        if (toSkip-- > 0) {
            parser.skipChildren();
        } else if (soleKey == null) {
            out.writeName(path).copyCurrentStructureExact(parser);
        } else {
            out.writeObjectPropertyStart(path).writeName(soleKey).copyCurrentStructureExact(parser);
            out.writeEndObject();
        }
    }
}
