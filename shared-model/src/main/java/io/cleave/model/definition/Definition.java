package io.cleave.model.definition;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What the user says of a collection, whatever its layout. Data nodes validate it, and the control plane stores it.
 *
 * @param version rises with each change; log entries name the one that they were written under
 * @param replicas the copies that each shard should have beside its primary
 * @param settings by full name, such as {@code index.refresh_interval}; never the shard or replica count
 * @param mapping in Elasticsearch's JSON form
 * @param aliases by name
 */
public record Definition(
        long version,
        int replicas,
        Map<String, Object> settings,
        Map<String, Object> mapping,
        Map<String, AliasOptions> aliases) {
    /** Stored only for a name with date math, which a rollover resolves again. */
    public static final String PROVIDED_NAME = "index.provided_name";

    private static final List<String> SCHEMA_SETTINGS =
            List.of("index.analysis.", "index.mapping.", "index.similarity.", "index.sort.", "index.mode");

    public Definition {
        settings = Collections.unmodifiableMap(new TreeMap<>(settings));
        mapping = Collections.unmodifiableMap(new TreeMap<>(mapping));
        aliases = Collections.unmodifiableMap(new TreeMap<>(aliases));
    }

    /** This version with another's mapping and the settings that it is read under. Its own limits stay, unless they are lower. */
    public Definition withSchemaOf(Definition other) {
        Map<String, Object> merged = new TreeMap<>(settings);
        merged.keySet().removeIf(Definition::isOfSchema);
        other.settings.forEach((name, value) -> {
            if (isOfSchema(name)) {
                merged.put(name, value);
            }
        });
        for (MappingLimit limit : MappingLimit.values()) {
            if (settings.containsKey(limit.setting()) && limit.in(this) >= limit.in(other)) {
                merged.put(limit.setting(), Integer.toString(limit.in(this)));
            }
        }
        return new Definition(version, replicas, merged, other.mapping, aliases);
    }

    private static boolean isOfSchema(String setting) {
        return SCHEMA_SETTINGS.stream().anyMatch(setting::startsWith);
    }

    /** The next version, with other settings. */
    public Definition withSettings(int replicas, Map<String, Object> settings) {
        return new Definition(version + 1, replicas, settings, mapping, aliases);
    }

    /** The next version, with other aliases. */
    public Definition withAliases(Map<String, AliasOptions> aliases) {
        return new Definition(version + 1, replicas, settings, mapping, aliases);
    }

    /** The next version, with another mapping. */
    public Definition withMapping(Map<String, Object> mapping) {
        return new Definition(version + 1, replicas, settings, mapping, aliases);
    }

    /** Whether documents that share a routing value must share a shard, as a {@code join} field needs. */
    public boolean needsWholeRoutingValues() {
        return hasJoin(mapping);
    }

    private static boolean hasJoin(Map<?, ?> field) {
        return "join".equals(field.get("type"))
                || (field.get("properties") instanceof Map<?, ?> below
                        && below.values().stream().anyMatch(child -> child instanceof Map<?, ?> each && hasJoin(each)));
    }
}
