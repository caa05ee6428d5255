package io.cleave.model.topology;

import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * A family of a topology's entries, such as the index templates, as typed values. An entry is parsed when it is first
 * read, and again only after it has changed.
 */
public final class EntryType<T> {
    private final String prefix;
    private final BiFunction<String, Map<String, Object>, T> parser;
    private volatile Cache<T> cache = new Cache<>(Map.of(), new ConcurrentHashMap<>());

    private record Parsed<T>(Map<String, Object> json, T value) {}

    /** What has been parsed of one version of the entries, by name. */
    private record Cache<T>(Map<String, Map<String, Object>> entries, Map<String, Parsed<T>> parsed) {}

    /** The parser takes an entry's name, which is its key without the prefix, and its JSON. */
    public EntryType(String prefix, BiFunction<String, Map<String, Object>, T> parser) {
        this.prefix = prefix;
        this.parser = parser;
    }

    public String key(String name) {
        return prefix + name;
    }

    public boolean exists(Topology topology, String name) {
        return topology.entries().containsKey(key(name));
    }

    public @Nullable T named(Topology topology, String name) {
        Map<String, Object> json = topology.entries().get(key(name));
        return json == null ? null : parsed(topology, name, json);
    }

    /** By name. The map is the caller's own. */
    public SortedMap<String, T> all(Topology topology) {
        SortedMap<String, T> all = new TreeMap<>();
        Entries.under(topology, prefix).forEach((name, json) -> all.put(name, parsed(topology, name, json)));
        return all;
    }

    @SuppressWarnings("ReferenceEquality") // Topologies share what has not changed.
    private T parsed(Topology topology, String name, Map<String, Object> json) {
        Cache<T> known = cache;
        if (known.entries != topology.entries()) {
            Map<String, Parsed<T>> kept = new ConcurrentHashMap<>(known.parsed);
            kept.entrySet()
                    .removeIf(
                            entry -> entry.getValue().json != topology.entries().get(key(entry.getKey())));
            known = new Cache<>(topology.entries(), kept);
            cache = known;
        }
        return known.parsed.computeIfAbsent(name, _ -> new Parsed<>(json, parser.apply(name, json))).value;
    }
}
