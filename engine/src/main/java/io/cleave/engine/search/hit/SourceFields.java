package io.cleave.engine.search.hit;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.cleave.engine.schema.mapping.MappedObject;
import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.schema.source.SourceValues;
import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.json.JsonPaths;
import io.cleave.model.text.Glob;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** The {@code fields} that are read from a source. Those of a nested object are grouped under its name, an object at a time. */
final class SourceFields {
    private final MappedObject level;
    private final SourceValues own;
    private final List<SourceFields> inner;

    /** The fields are at this level or within it. */
    SourceFields(Mapping mapping, MappedObject level, Collection<SourceValues.Wanted> fields) {
        this.level = level;
        Map<String, List<SourceValues.Wanted>> byLevel = fields.stream()
                .collect(Collectors.groupingBy(
                        wanted -> nextLevel(mapping, wanted.name()), TreeMap::new, Collectors.toList()));
        own = SourceValues.unfiltered(mapping, requireNonNullElse(byLevel.remove(level.name()), List.of()));
        inner = byLevel.entrySet().stream()
                .map(group -> new SourceFields(
                        mapping, (MappedObject) requireNonNull(mapping.property(group.getKey())), group.getValue()))
                .toList();
    }

    /** This level, or the one directly in it on the way to the field. */
    private String nextLevel(Mapping mapping, String field) {
        String next = level.name();
        for (MappedObject at = mapping.levelOf(field);
                at.nested() && at.liesWithin(level);
                at = mapping.levelOf(at.name())) {
            next = at.name();
        }
        return next;
    }

    Map<String, List<Object>> read(BytesRef source) {
        Map<String, List<Object>> values = own.read(source);
        Object tree = inner.isEmpty() ? null : Json.read(source);
        for (SourceFields nested : inner) {
            List<Object> objects = JsonPaths.valuesAt(tree, nested.level.name()).stream()
                    .flatMap(value -> value instanceof List<?> list ? list.stream() : Stream.of(value))
                    .filter(Map.class::isInstance)
                    .map(nested::readObject)
                    .filter(object -> !object.isEmpty())
                    .map(Object.class::cast)
                    .toList();
            if (!objects.isEmpty()) {
                values.put(nested.level.name(), objects);
            }
        }
        return values;
    }

    private Map<String, Object> readObject(Object json) {
        Map<String, Object> relative = new LinkedHashMap<>();
        read(Json.write(out -> out.writePOJO(Map.of(level.name(), json))))
                .forEach((name, values) ->
                        relative.put(name.substring(level.name().length() + 1), values));
        return relative;
    }

    /** Adds the scalars of a tree whose paths fit a pattern, and that no field takes. */
    static void addUnmapped(
            @Nullable Object json,
            String path,
            List<String> patterns,
            Mapping mapping,
            Map<String, List<Object>> values) {
        if (json == null || mapping.field(path) != null) {
            return;
        }
        switch (json) {
            case List<?> list -> list.forEach(element -> addUnmapped(element, path, patterns, mapping, values));
            case Map<?, ?> object ->
                object.forEach((name, value) -> addUnmapped(
                        value, path.isEmpty() ? name.toString() : path + "." + name, patterns, mapping, values));
            default -> {
                if (Glob.matchesAny(patterns, path)) {
                    SourceValues.chargeValue(path.length());
                    values.computeIfAbsent(path, _ -> new ArrayList<>()).add(json);
                }
            }
        }
    }
}
