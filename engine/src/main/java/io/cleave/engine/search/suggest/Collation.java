package io.cleave.engine.search.suggest;

import io.cleave.engine.script.SearchTemplate;
import io.cleave.engine.search.query.SideSearches;
import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.json.Options;
import java.util.HashMap;
import java.util.Map;
import org.apache.lucene.util.BytesRef;

/**
 * The {@code collate} of a phrase suggester: a query that each suggestion is tried in.
 *
 * @param keepsAll whether those that match nothing are only marked
 */
record Collation(String template, Map<String, Object> params, boolean keepsAll) {
    static Collation read(Options options) {
        Object given = options.required("query");
        Options query = Options.of("query", given instanceof Map ? given : Map.of("source", given));
        query.oneOf("lang", "mustache");
        Collation collation = new Collation(
                SearchTemplate.sourceOf(query.required("source")), options.map("params"), options.flag("prune", false));
        query.done();
        options.done();
        return collation;
    }

    boolean admits(Map<String, Object> option, SideSearches side) {
        Map<String, Object> filled = new HashMap<>(params);
        filled.put("suggestion", option.getOrDefault("text", ""));
        Object query = Json.readObject(new BytesRef(SearchTemplate.render(template, filled)));
        boolean matches = !side.picks(Json.write(out -> out.writePOJO(Map.of(
                        "query", query, "size", 1, "sort", "_doc", "_source", false, "track_total_hits", false))))
                .isEmpty();
        if (keepsAll) {
            option.put("collate_match", matches);
        }
        return matches || keepsAll;
    }
}
