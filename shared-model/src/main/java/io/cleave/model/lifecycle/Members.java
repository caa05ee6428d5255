package io.cleave.model.lifecycle;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.units.TimeValue;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The members of a JSON object, read one by one. {@link #done} refuses by name those that nobody asked for. */
final class Members {
    private final String owner;
    private final Map<String, Object> rest = new TreeMap<>();

    Members(String owner, @Nullable Object json) {
        this.owner = owner;
        if (json instanceof Map<?, ?> object) {
            object.forEach((key, value) -> rest.compute(key.toString(), (_, _) -> value));
        } else if (json != null) {
            throw refusal("must be an object");
        }
    }

    CleaveException refusal(String reason) {
        return new CleaveException(ErrorCode.ILLEGAL_ARGUMENT, "[%s] %s".formatted(owner, reason));
    }

    boolean has(String key) {
        return rest.containsKey(key);
    }

    List<String> keys() {
        return List.copyOf(rest.keySet());
    }

    Members object(String key) {
        return new Members(key, rest.remove(key));
    }

    String text(String key, String fallback) {
        Object value = rest.remove(key);
        if (value instanceof Map || value instanceof List) {
            throw refusal("needs a string, a number or a boolean for [%s]".formatted(key));
        }
        return value == null ? fallback : value.toString();
    }

    long number(String key, long least, long most) {
        String text = text(key, "");
        if (!text.matches("-?\\d{1,18}") || Long.parseLong(text) < least || Long.parseLong(text) > most) {
            throw refusal("needs a whole number from %d to %d for [%s]".formatted(least, most, key));
        }
        return Long.parseLong(text);
    }

    Duration time(String key) {
        Duration time = TimeValue.parse(text(key, "0"), key);
        if (time.isNegative()) {
            throw refusal("needs a time that is not negative for [%s]".formatted(key));
        }
        return time;
    }

    /** Takes a flag that can only have one value here. */
    void fixed(String key, boolean only) {
        if (!text(key, Boolean.toString(only)).equals(Boolean.toString(only))) {
            throw refusal("supports only %s for [%s]".formatted(only, key));
        }
    }

    void done() {
        if (!rest.isEmpty()) {
            throw refusal("does not support " + rest.keySet());
        }
    }
}
