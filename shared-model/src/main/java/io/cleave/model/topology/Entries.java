package io.cleave.model.topology;

import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** Reads a family of a topology's entries. */
public final class Entries {
    /** The entry that holds every cluster setting, by its full name. */
    public static final String CLUSTER_SETTINGS = "cluster-settings";

    private Entries() {}

    public static Map<String, Object> clusterSettings(Topology topology) {
        return topology.entries().getOrDefault(CLUSTER_SETTINGS, Map.of());
    }

    /** The entries whose keys start with a prefix, by the rest of their keys. The map is the caller's own. */
    public static SortedMap<String, Map<String, Object>> under(Topology topology, String prefix) {
        SortedMap<String, Map<String, Object>> found = new TreeMap<>();
        // A topology sorts its entries.
        ((SortedMap<String, Map<String, Object>>) topology.entries())
                .subMap(prefix, prefix + Character.MAX_VALUE)
                .forEach((key, value) -> found.put(key.substring(prefix.length()), value));
        return found;
    }
}
