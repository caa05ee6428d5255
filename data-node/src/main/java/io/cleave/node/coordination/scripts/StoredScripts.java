package io.cleave.node.coordination.scripts;

import io.cleave.engine.script.Script;
import io.cleave.engine.script.SearchTemplate;
import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.json.Options;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.EntryType;
import io.cleave.model.topology.Topology;
import java.util.Map;

/** The stored scripts and search templates, which are entries of the topology. */
public final class StoredScripts {
    public static final String PREFIX = "script/";

    private static final String PAINLESS = "painless";
    private static final String MUSTACHE = "mustache";

    public static final EntryType<Stored> ENTRIES =
            new EntryType<>(PREFIX, (_, json) -> Json.MAPPER.convertValue(json, Stored.class));

    public record Stored(String lang, String source) {}

    private StoredScripts() {}

    /** The entry for a request's {@code script}, once its syntax has been checked. */
    public static Map<String, Object> entry(Options script) {
        if (!script.has("lang")) {
            throw Options.illegal("must specify lang for stored script");
        }
        String language = script.oneOf("lang", PAINLESS, MUSTACHE);
        String source = language.equals(PAINLESS)
                ? script.requiredString("source")
                : SearchTemplate.sourceOf(script.required("source"));
        // Elasticsearch does not keep a stored script's parameters either.
        script.acceptHints("params", "options");
        script.done();
        if (language.equals(PAINLESS)) {
            Script.checkSyntax(source);
        } else {
            SearchTemplate.check(source);
        }
        return Json.objectOf(new Stored(language, source));
    }

    public static String painless(Topology topology, String id) {
        return source(topology, id, PAINLESS);
    }

    public static String template(Topology topology, String id) {
        return source(topology, id, MUSTACHE);
    }

    private static String source(Topology topology, String id, String language) {
        Stored entry = ENTRIES.named(topology, id);
        if (entry == null) {
            throw new CleaveException(
                    ErrorCode.RESOURCE_NOT_FOUND, "unable to find script [%s] in cluster state".formatted(id));
        }
        if (!language.equals(entry.lang)) {
            throw Options.illegal("the stored script [%s] is not in the language [%s]".formatted(id, language));
        }
        return entry.source;
    }
}
