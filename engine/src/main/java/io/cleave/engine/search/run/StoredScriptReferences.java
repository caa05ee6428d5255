package io.cleave.engine.search.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.memory.MemoryAccount;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** Finds the stored scripts that a search names, at any depth. */
final class StoredScriptReferences {
    private static final byte[] END_OF_KEY = "script\"".getBytes(UTF_8);
    private static final Set<String> SCRIPT_KEYS = Set.of("id", "params", "lang");

    /** What lies under these is the caller's own data. */
    private static final Set<String> DATA = Set.of("params", "meta", "doc", "document", "documents");

    private StoredScriptReferences() {}

    /** A quick test, which nearly every search fails. */
    static boolean mayBeIn(BytesRef body) {
        for (int at = body.offset; at + END_OF_KEY.length <= body.offset + body.length; at++) {
            if (body.bytes[at] == END_OF_KEY[0]
                    && Arrays.equals(body.bytes, at, at + END_OF_KEY.length, END_OF_KEY, 0, END_OF_KEY.length)) {
                return true;
            }
        }
        return false;
    }

    /** Replaces each id with its source, and says whether there was any. */
    static boolean fillIn(@Nullable Object json, UnaryOperator<String> stored) {
        boolean any = false;
        if (json instanceof List<?> list) {
            for (Object element : list) {
                any |= fillIn(element, stored);
            }
        } else if (json instanceof Map<?, ?> object) {
            for (Map.Entry<String, Object> entry : Json.asObject(object).entrySet()) {
                if (entry.getKey().endsWith("script")
                        && entry.getValue() instanceof Map<?, ?> script
                        && script.get("id") instanceof String id
                        && SCRIPT_KEYS.containsAll(script.keySet())) {
                    String source = stored.apply(id);
                    MemoryAccount.current().charge(2L * source.length());
                    script.remove("id");
                    Json.asObject(script).put("source", source);
                    any = true;
                } else if (!DATA.contains(entry.getKey())) {
                    any |= fillIn(entry.getValue(), stored);
                }
            }
        }
        return any;
    }
}
