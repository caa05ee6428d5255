package io.cleave.node.coordination.documents;

import io.cleave.engine.schema.format.StoredDocument;
import io.cleave.engine.script.ContextScript;
import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.json.Options;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** What a script makes of one document, which it sees as {@code ctx}. */
public final class ScriptedChange {
    private final Map<String, Object> context = new HashMap<>();
    private final Map<String, Object> before;
    private final ContextScript script;

    /**
     * Runs the script.
     *
     * @param operation what is done unless the script says otherwise
     */
    public ScriptedChange(ContextScript script, String operation, String index, StoredDocument document, long version) {
        this.script = script;
        context.putAll(Map.of(
                "op",
                operation,
                "_index",
                index,
                "_id",
                document.id(),
                "_version",
                version,
                "_now",
                System.currentTimeMillis()));
        context.put("_routing", document.routing());
        before = new HashMap<>(context);
        context.put("_source", Json.readObject(document.source()));
        script.change(context);
        for (String key : context.keySet()) {
            if (!before.containsKey(key) && !key.equals("_source")) {
                throw Options.illegal("Cannot put key [%.100s] into ctx; fields belong in ctx._source".formatted(key));
            }
        }
    }

    /** What the script asks for. */
    public enum Operation {
        WRITE,
        DELETE,
        NOTHING
    }

    public Operation operation() {
        String asked = String.valueOf(context.get("op"));
        return switch (asked) {
            case "index", "create" -> Operation.WRITE;
            case "delete" -> Operation.DELETE;
            case "noop", "none" -> Operation.NOTHING;
            default ->
                throw Options.illegal("[op] must be one of delete, index or noop, not [%.100s]".formatted(asked));
        };
    }

    public BytesRef source() {
        if (!(script.toJson(context.get("_source")) instanceof Map<?, ?> source)) {
            throw Options.illegal("[ctx._source] must stay an object");
        }
        return Json.write(json -> json.writePOJO(source));
    }

    public boolean hasChanged(String key) {
        return !Objects.equals(before.get(key), context.get(key));
    }

    public @Nullable String text(String key) {
        return Objects.toString(script.toJson(context.get(key)), null);
    }

    /** Refuses a change of which document this is. */
    public ScriptedChange inPlace() {
        Stream.of("_index", "_id", "_routing", "_version")
                .filter(this::hasChanged)
                .findAny()
                .ifPresent(key -> {
                    throw Options.illegal("[%s] cannot be changed by the script of an update".formatted(key));
                });
        return this;
    }
}
