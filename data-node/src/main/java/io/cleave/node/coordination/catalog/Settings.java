package io.cleave.node.coordination.catalog;

import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.json.Options;
import io.cleave.model.text.Glob;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/** Settings are stored flat, by full name, each a string or a list of strings. Users may nest them. */
public final class Settings {
    /** Stands, in a change, for a JSON null: the setting goes back to its default. */
    public static final Object RESET = new Object();

    private Settings() {}

    /** Flattens, and starts with the prefix each name that does not. */
    public static Map<String, Object> flatten(Map<String, Object> given, String prefix) {
        Map<String, Object> flat = new TreeMap<>();
        walk("", given, (name, value) -> {
            String fullName = name.startsWith(prefix) ? name : prefix + name;
            if (flat.put(fullName, value) != null) {
                throw Errors.illegalArgument("the setting [%s] is given twice".formatted(fullName));
            }
        });
        return flat;
    }

    private static void walk(String path, Map<String, Object> given, BiConsumer<String, Object> leaves) {
        given.forEach((key, value) -> {
            switch (value) {
                case null -> leaves.accept(path + key, RESET);
                case Map<?, ?> nested -> walk(path + key + ".", Json.asObject(nested), leaves);
                case List<?> _ ->
                    leaves.accept(
                            path + key,
                            Options.body("settings", Map.of(key, value)).strings(key));
                default -> leaves.accept(path + key, value.toString());
            }
        });
    }

    /** The stored settings after a change. A reset may name a pattern. */
    public static Map<String, Object> changed(Map<String, Object> stored, Map<String, Object> change) {
        Map<String, Object> result = new TreeMap<>(stored);
        change.forEach((name, value) -> {
            if (RESET.equals(value)) {
                result.keySet().removeIf(key -> Glob.matches(name, key));
            }
        });
        result.putAll(change);
        result.values().removeIf(RESET::equals);
        return result;
    }

    /** Where several have a setting, the last one wins. */
    public static Map<String, Object> overlaid(Collection<Map<String, Object>> layers) {
        Map<String, Object> result = new TreeMap<>();
        layers.forEach(result::putAll);
        return result;
    }

    public static Map<String, Object> shown(Map<String, Object> flat, boolean keepFlat) {
        if (keepFlat) {
            return flat;
        }
        Map<String, Object> root = new TreeMap<>();
        // In order, so that a name comes before the longer names that it starts.
        new TreeMap<>(flat).forEach((name, value) -> nest(root, name, value));
        return root;
    }

    private static void nest(Map<String, Object> parent, String name, Object value) {
        int dot = name.indexOf('.');
        if (dot > 0
                && parent.computeIfAbsent(name.substring(0, dot), _ -> new TreeMap<>()) instanceof Map<?, ?> child) {
            nest(Json.asObject(child), name.substring(dot + 1), value);
        } else {
            parent.put(name, value);
        }
    }
}
