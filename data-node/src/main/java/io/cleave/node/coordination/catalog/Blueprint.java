package io.cleave.node.coordination.catalog;

import io.cleave.engine.schema.mapping.MappingJson;
import io.cleave.engine.schema.mapping.SearchOnlyAnalyzers;
import io.cleave.engine.support.json.Options;
import io.cleave.model.definition.AliasOptions;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;

/** The settings, mapping and aliases that a request or a template gives to a new collection. */
public record Blueprint(Map<String, Object> settings, Map<String, Object> mapping, Map<String, AliasOptions> aliases) {
    public static final Blueprint EMPTY = new Blueprint(Map.of(), Map.of(), Map.of());

    /** Reads the three keys, and leaves any others to the caller. */
    static Blueprint read(Options body) {
        return new Blueprint(IndexSettings.parse(body.map("settings")), body.map("mappings"), readAliases(body));
    }

    public static Map<String, AliasOptions> readAliases(Options body) {
        Map<String, AliasOptions> aliases = new TreeMap<>();
        body.map("aliases")
                .forEach((name, alias) -> aliases.put(name, AliasChanges.readOptions(Options.body(name, alias))));
        return aliases;
    }

    /** Reads an object that may hold nothing else. */
    public static Blueprint readAll(Options body) {
        Blueprint blueprint = read(body);
        body.done();
        return blueprint;
    }

    /** With what a request adds to its templates. Only the request is refused for indexing with a search analyser. */
    Blueprint completedBy(Blueprint requested) {
        Blueprint whole = overlaidBy(requested);
        SearchOnlyAnalyzers.refuseNew(
                SearchOnlyAnalyzers.uses(whole.settings, whole.mapping),
                () -> SearchOnlyAnalyzers.uses(settings, mapping));
        return whole;
    }

    /** Where both say something, the other wins. */
    Blueprint overlaidBy(Blueprint other) {
        Map<String, AliasOptions> allAliases = new TreeMap<>(aliases);
        allAliases.putAll(other.aliases);
        return new Blueprint(
                Settings.changed(settings, other.settings), MappingJson.overlay(mapping, other.mapping), allAliases);
    }

    /** In Elasticsearch's form, which {@link #read} takes back. */
    public Map<String, Object> shown(boolean flatSettings) {
        Map<String, Object> shown = new LinkedHashMap<>();
        Map<String, Object> shownAliases = new TreeMap<>();
        aliases.forEach((name, options) -> shownAliases.put(name, options.toJson()));
        shown.put("aliases", shownAliases);
        shown.put("mappings", mapping);
        shown.put("settings", Settings.shown(settings, flatSettings));
        return shown;
    }
}
