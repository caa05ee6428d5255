package io.cleave.engine.schema.mapping;

import com.google.common.collect.Sets;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The differences between two mappings, each in the normal form that {@link MappingJson#merge} gives. */
public final class MappingChanges {
    private static final List<String> CHILDREN = List.of("properties", "fields");

    /** What holds definitions by name, so that two mappings can each have added their own. */
    private static final List<String> GROUPS = List.of("properties", "fields", "runtime");

    /**
     * One field or object that differs, without those below it. Null stands for its absence.
     *
     * @param field is empty for the options of the mapping itself
     */
    public record Change(
            String field,
            @Nullable Map<String, Object> from,
            @Nullable Map<String, Object> to) {}

    private MappingChanges() {}

    /** In the order of the fields' names. */
    public static List<Change> between(Map<String, Object> before, Map<String, Object> after) {
        Map<String, Map<String, Object>> from = new TreeMap<>();
        Map<String, Map<String, Object>> to = new TreeMap<>();
        flatten("", before, from);
        flatten("", after, to);
        return Stream.concat(from.keySet().stream(), to.keySet().stream())
                .distinct()
                .sorted()
                .filter(field -> !Objects.equals(from.get(field), to.get(field)))
                .map(field -> new Change(field, from.get(field), to.get(field)))
                .toList();
    }

    private static void flatten(String path, Map<String, Object> definition, Map<String, Map<String, Object>> into) {
        Map<String, Object> own = new TreeMap<>(definition);
        for (String children : CHILDREN) {
            MappingJson.entries(path, own.remove(children))
                    .forEach((name, child) ->
                            flatten(path.isEmpty() ? name : path + "." + name, MappingJson.entries(name, child), into));
        }
        if (!path.isEmpty()) {
            own.putIfAbsent("type", "object");
        }
        into.put(path, own);
    }

    /** The fields that one mapping has gained over an earlier one, as a mapping. The objects around them are as the earlier one has them. */
    public static Map<String, Object> added(Map<String, Object> before, Map<String, Object> after) {
        return added(before, after, true);
    }

    private static Map<String, Object> added(
            Map<String, Object> before, Map<String, Object> after, boolean withMultiFields) {
        Map<String, Object> old = MappingJson.entries("", before.get("properties"));
        Map<String, Object> added = new TreeMap<>();
        MappingJson.entries("", after.get("properties")).forEach((name, json) -> {
            Map<String, Object> definition = MappingJson.entries(name, json);
            Map<String, Object> earlier = MappingJson.entries(name, old.get(name));
            if (!old.containsKey(name)) {
                added.put(name, definition);
            } else if (MappingJson.isObject(definition) && MappingJson.isObject(earlier)) {
                Map<String, Object> below = added(earlier, definition, withMultiFields);
                if (!below.isEmpty()) {
                    earlier.putAll(below);
                    added.put(name, earlier);
                }
            } else if (withMultiFields && MappingJson.typeOf(earlier).equals(MappingJson.typeOf(definition))) {
                Map<String, Object> fields = MappingJson.entries(name, definition.get("fields"));
                fields.keySet()
                        .removeAll(
                                MappingJson.entries(name, earlier.get("fields")).keySet());
                if (!fields.isEmpty()) {
                    earlier.put("fields", fields);
                    added.put(name, earlier);
                }
            }
        });
        return added.isEmpty() ? Map.of() : Map.of("properties", added);
    }

    /** A third mapping with the changes from {@code before} to {@code after}, but for what it has itself changed or dropped. */
    public static Map<String, Object> carriedOver(
            Map<String, Object> before, Map<String, Object> after, Map<String, Object> onto) {
        return withChanges(before, after, MappingJson.overlay(added(before, after, false), onto));
    }

    private static Map<String, Object> withChanges(
            Map<String, Object> before, Map<String, Object> after, Map<String, Object> onto) {
        Map<String, Object> result = new TreeMap<>(onto);
        for (String key : Sets.union(before.keySet(), after.keySet())) {
            Object old = before.get(key);
            Object next = after.get(key);
            Object own = onto.get(key);
            if (Objects.equals(old, own)) {
                result.compute(key, (_, _) -> next);
            } else if (next instanceof Map && own instanceof Map && (old instanceof Map || GROUPS.contains(key))) {
                result.put(
                        key,
                        withChanges(
                                MappingJson.entries(key, old),
                                MappingJson.entries(key, next),
                                MappingJson.entries(key, own)));
            }
        }
        return result;
    }
}
