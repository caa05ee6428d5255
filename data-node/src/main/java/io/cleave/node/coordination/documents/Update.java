package io.cleave.node.coordination.documents;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.schema.source.SourceFilter;
import io.cleave.engine.script.ContextScript;
import io.cleave.engine.script.Script;
import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.json.Options;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.util.RawValue;

/**
 * A partial update. It keeps its parts as the text that they arrived in, and no number changes on its way through.
 *
 * @param patch null if there is a script
 * @param scriptsUpsert whether the script also runs on the upsert
 * @param upsert the document to create if there is none
 * @param retries how often to start again if another write comes between the get and the put
 * @param shown the part of the new source that the answer shows
 * @param pipesMerged whether the merged document goes through the pipelines, as Elasticsearch has it outside a bulk
 */
public record Update(
        @Nullable BytesRef patch,
        @Nullable Script script,
        boolean scriptsUpsert,
        @Nullable BytesRef upsert,
        boolean detectNoop,
        int retries,
        SourceFilter shown,
        boolean pipesMerged) {

    static Update parse(BytesRef body, int retries, @Nullable SourceFilter shownByDefault, boolean inBulk) {
        Map<String, BytesRef> parts = Json.properties(body);
        BytesRef patch = parts.remove("doc");
        BytesRef upsert = parts.remove("upsert");
        Map<String, Object> rest = new HashMap<>();
        parts.forEach((name, value) -> rest.put(name, Json.read(value)));
        Options options = Options.body("UpdateRequest", rest);
        boolean patchIsUpsert = options.flag("doc_as_upsert", false);
        boolean detectNoop = options.flag("detect_noop", true);
        Script script =
                options.has("script") ? Script.parse(options.required("script")).checkedFor(ContextScript.class) : null;
        boolean scriptsUpsert = options.flag("scripted_upsert", false) && script != null;
        Object shown = options.take("_source");
        options.done("doc", "upsert", "script", "doc_as_upsert", "detect_noop");
        if ((patch == null) == (script == null) || (patchIsUpsert && patch == null)) {
            throw Errors.invalid(
                    script == null
                            ? "script or doc is missing"
                            : patch == null
                                    ? "doc must be specified if doc_as_upsert is enabled"
                                    : "can't provide both script and doc");
        }
        if ((patch != null && patch.bytes[patch.offset] != '{')
                || (upsert != null && upsert.bytes[upsert.offset] != '{')) {
            throw Errors.illegalArgument("[doc] and [upsert] must be objects");
        }
        return new Update(
                patch,
                script,
                scriptsUpsert,
                patchIsUpsert ? patch : upsert == null && scriptsUpsert ? new BytesRef("{}") : upsert,
                detectNoop,
                retries,
                shown != null
                        ? SourceFilter.parse(shown)
                        : Objects.requireNonNullElse(shownByDefault, SourceFilter.NONE),
                !inBulk);
    }

    /** Whether the patch is also the upsert. It then goes through the pipelines first, like the source of a put. */
    boolean isWholeDocument() {
        return patch != null && patch.equals(upsert);
    }

    Update withDocument(BytesRef document) {
        return new Update(document, null, false, document, detectNoop, retries, shown, pipesMerged);
    }

    /** The source with the patch merged in, or null if that is no change and need not be written. */
    @Nullable
    BytesRef applyTo(BytesRef source) {
        BytesRef patch = requireNonNull(this.patch);
        Map<String, Object> document = tree(source);
        boolean changed = merge(document, tree(patch));
        return changed || !detectNoop
                ? Json.write(source.length + patch.length, json -> json.writePOJO(document))
                : null;
    }

    @Nullable
    BytesRef show(BytesRef source) {
        return shown.enabled() ? shown.apply(source) : null;
    }

    /** Objects merge, and anything else replaces. */
    private static boolean merge(Map<String, Object> target, Map<String, Object> patch) {
        boolean changed = false;
        for (Map.Entry<String, Object> entry : patch.entrySet()) {
            if (entry.getValue() instanceof Map<?, ?> inner
                    && target.get(entry.getKey()) instanceof Map<?, ?> existing) {
                changed |= merge(Json.asObject(existing), Json.asObject(inner));
            } else {
                changed |= !entry.getValue().equals(target.put(entry.getKey(), entry.getValue()));
            }
        }
        return changed;
    }

    private static Map<String, Object> tree(BytesRef object) {
        try (JsonParser parser = Json.treeParser(object)) {
            parser.nextToken();
            return readObject(parser);
        }
    }

    private static Map<String, Object> readObject(JsonParser parser) {
        Map<String, Object> object = new LinkedHashMap<>();
        for (String name = parser.nextName(); name != null; name = parser.nextName()) {
            parser.nextToken();
            object.put(name, readValue(parser));
        }
        return object;
    }

    private static Object readValue(JsonParser parser) {
        return switch (parser.currentToken()) {
            case START_OBJECT -> readObject(parser);
            case START_ARRAY -> {
                List<Object> values = new ArrayList<>();
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    values.add(readValue(parser));
                }
                yield values;
            }
            case VALUE_STRING -> parser.getString();
            default -> new RawValue(parser.getString());
        };
    }
}
