package io.cleave.engine.support.json;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An object in a request's body. It remembers what was read, and refuses the rest by name. */
public final class BodyObject {
    private final String name;
    private final Map<String, Object> unread;

    /** The name says, in an error message, which object is meant. */
    public BodyObject(String name, @Nullable Object value) {
        if (!(value instanceof Map<?, ?> map)) {
            throw new CleaveException(ErrorCode.X_CONTENT_PARSE, "[%s] must be an object".formatted(name));
        }
        this.name = name;
        unread = new LinkedHashMap<>(Json.asObject(map));
    }

    public boolean has(String key) {
        return unread.get(key) != null;
    }

    public @Nullable Object value(String key) {
        return unread.remove(key);
    }

    /** Any scalar, as text. */
    public @Nullable String string(String key) {
        Object value = value(key);
        return value == null ? null : scalar(key, value);
    }

    public String string(String key, String fallback) {
        return Objects.requireNonNullElse(string(key), fallback);
    }

    /** One of the choices, of which the first is the default. */
    public String oneOf(String key, String... choices) {
        String value = string(key, choices[0]);
        if (!List.of(choices).contains(value)) {
            throw mistyped(key, "one of " + List.of(choices));
        }
        return value;
    }

    /** A list, or one value that stands for a list of itself. */
    public List<String> strings(String key) {
        return list(key).stream().map(value -> scalar(key, value)).toList();
    }

    public List<?> list(String key) {
        return switch (value(key)) {
            case null -> List.of();
            case List<?> values -> values;
            case Object single -> List.of(single);
        };
    }

    public boolean flag(String key, boolean fallback) {
        return switch (string(key)) {
            case null -> fallback;
            case "true" -> true;
            case "false" -> false;
            default -> throw mistyped(key, "true or false");
        };
    }

    public long number(String key, long fallback) {
        String value = string(key);
        try {
            return value == null ? fallback : Long.parseLong(value);
        } catch (NumberFormatException _) {
            throw mistyped(key, "a whole number");
        }
    }

    /** Empty if it is absent. */
    public Map<String, Object> map(String key) {
        return switch (value(key)) {
            case null -> Map.of();
            case Map<?, ?> map -> Json.asObject(map);
            default -> throw mistyped(key, "an object");
        };
    }

    /** Empty if it is absent. */
    public BodyObject object(String key) {
        return new BodyObject(key, map(key));
    }

    public void requireFullyRead() {
        if (!unread.isEmpty()) {
            throw new CleaveException(
                    ErrorCode.X_CONTENT_PARSE, "[%s] unknown or unsupported field %s".formatted(name, unread.keySet()));
        }
    }

    private String scalar(String key, @Nullable Object value) {
        if (value == null || value instanceof Map || value instanceof List) {
            throw mistyped(key, "a string, a number or a boolean");
        }
        return value.toString();
    }

    private CleaveException mistyped(String key, String expected) {
        return new CleaveException(ErrorCode.X_CONTENT_PARSE, "[%s] [%s] must be %s".formatted(name, key, expected));
    }
}
