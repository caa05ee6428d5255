package io.cleave.engine.support.json;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds values in a tree by a dotted path. */
public final class JsonPaths {
    private JsonPaths() {}

    /** Arrays on the way are entered, and a dotted name stands for objects within objects. The values themselves are left whole. */
    public static List<Object> valuesAt(@Nullable Object json, String path) {
        List<Object> values = new ArrayList<>();
        if (json instanceof List<?> list) {
            list.forEach(element -> values.addAll(valuesAt(element, path)));
        } else if (json instanceof Map<?, ?> object) {
            object.forEach((name, value) -> {
                if (value != null && name.equals(path)) {
                    values.add(value);
                } else if (path.startsWith(name + ".")) {
                    values.addAll(valuesAt(value, path.substring(name.toString().length() + 1)));
                }
            });
        }
        return values;
    }

    /** Every value of a tree that is no array, object or null. */
    public static Stream<Object> scalarsIn(@Nullable Object json) {
        return switch (json) {
            case null -> Stream.empty();
            case List<?> list -> list.stream().flatMap(JsonPaths::scalarsIn);
            case Map<?, ?> object -> object.values().stream().flatMap(JsonPaths::scalarsIn);
            default -> Stream.of(json);
        };
    }
}
