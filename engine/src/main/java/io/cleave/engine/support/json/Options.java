package io.cleave.engine.support.json;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.apache.lucene.util.automaton.LevenshteinAutomata;
import org.apache.lucene.util.automaton.Operations;
import org.jspecify.annotations.Nullable;

/** A JSON object that is read key by key. {@link #done} refuses, by name, whatever nobody asked for. */
public final class Options {
    private final String owner;
    private final ErrorCode code;
    private final Map<String, Object> rest = new LinkedHashMap<>();

    /** The {@code owner} is what errors call this object. */
    public Options(String owner, @Nullable Object json, ErrorCode code) {
        this.owner = owner;
        this.code = code;
        if (json instanceof Map<?, ?> map) {
            map.forEach((key, value) -> {
                if (value != null) {
                    rest.put(key.toString(), value);
                }
            });
        } else if (json != null) {
            throw refusal("must be an object");
        }
    }

    /** An object in a search request. */
    public static Options of(String owner, @Nullable Object json) {
        return new Options(owner, json, ErrorCode.PARSING);
    }

    /** An object in the body of any other request. Unlike an object of a search, it cannot be absent. */
    public static Options body(String owner, @Nullable Object json) {
        Options options = new Options(owner, json, ErrorCode.X_CONTENT_PARSE);
        if (json == null) {
            throw options.refusal("must be an object");
        }
        return options;
    }

    public static CleaveException illegal(String reason) {
        return new CleaveException(ErrorCode.ILLEGAL_ARGUMENT, reason);
    }

    /** The elements of an array, or any other value as the only element. */
    public static List<Object> asList(@Nullable Object json) {
        if (json instanceof List<?> list) {
            return list.stream()
                    .<Object>map(element -> {
                        if (element == null) {
                            throw new CleaveException(ErrorCode.PARSING, "an array here cannot hold null");
                        }
                        return element;
                    })
                    .toList();
        }
        return json == null ? List.of() : List.of(json);
    }

    public CleaveException refusal(String reason) {
        return new CleaveException(code, "[" + owner + "] " + reason);
    }

    public boolean has(String key) {
        return rest.containsKey(key);
    }

    public @Nullable Object take(String key) {
        return rest.remove(key);
    }

    public Object required(String key) {
        Object value = take(key);
        if (value == null) {
            throw refusal("requires [" + key + "]");
        }
        return value;
    }

    /** A string, a number or a boolean. */
    public @Nullable Object scalar(String key) {
        return has(key) ? requiredScalar(key) : null;
    }

    public Object requiredScalar(String key) {
        return checkScalar(key, required(key));
    }

    private Object checkScalar(String key, Object value) {
        if (value instanceof Map || value instanceof List) {
            throw refusal("needs a string, a number or a boolean for [" + key + "]");
        }
        return value;
    }

    public @Nullable String string(String key) {
        return has(key) ? requiredString(key) : null;
    }

    public String string(String key, String fallback) {
        return has(key) ? requiredString(key) : fallback;
    }

    public String requiredString(String key) {
        return requiredScalar(key).toString();
    }

    public boolean flag(String key, boolean fallback) {
        return has(key) ? Boolean.parseBoolean(oneOf(key, "true", "false")) : fallback;
    }

    /** One of these words, in any case. The first is the default. */
    public String oneOf(String key, String... words) {
        String word = string(key, words[0]).toLowerCase(Locale.ROOT);
        if (!Arrays.asList(words).contains(word)) {
            throw refusal("needs one of %s for [%s], not [%s]".formatted(Arrays.toString(words), key, word));
        }
        return word;
    }

    public <E extends Enum<E>> E choice(String key, E fallback) {
        if (!has(key)) {
            return fallback;
        }
        E[] choices = fallback.getDeclaringClass().getEnumConstants();
        String[] words = Arrays.stream(choices)
                .map(choice -> choice.name().toLowerCase(Locale.ROOT))
                .toArray(String[]::new);
        return choices[Arrays.asList(words).indexOf(oneOf(key, words))];
    }

    public double number(String key, double fallback) {
        return has(key) ? toNumber(key, requiredScalar(key)) : fallback;
    }

    public double requiredNumber(String key) {
        return toNumber(key, requiredScalar(key));
    }

    public double toNumber(String key, Object value) {
        try {
            double number = value instanceof Number given ? given.doubleValue() : Double.parseDouble(value.toString());
            if (Double.isFinite(number)) {
                return number;
            }
        } catch (NumberFormatException _) {
            // Refused below, in the same words as an infinity.
        }
        throw refusal("needs a number for [%s], not [%s]".formatted(key, value));
    }

    public int integer(String key, int fallback) {
        return integer(key, fallback, Integer.MIN_VALUE, Integer.MAX_VALUE);
    }

    public int integer(String key, int fallback, int min, int max) {
        if (!has(key)) {
            return fallback;
        }
        Object given = requiredScalar(key);
        double value = toNumber(key, given);
        if (value < min || value > max || value != Math.rint(value)) {
            throw refusal("needs a whole number from %d to %d for [%s], not [%s]".formatted(min, max, key, given));
        }
        return (int) value;
    }

    /** Unlike a {@link #number}, it is exact over all 64 bits. */
    public long whole(String key, long fallback) {
        String given = string(key);
        try {
            return given == null ? fallback : Long.parseLong(given);
        } catch (NumberFormatException _) {
            throw refusal("needs a whole number for [%s], not [%s]".formatted(key, given));
        }
    }

    /** The object under the key as it was given, nulls included. It is empty if the key is absent. */
    public Map<String, Object> map(String key) {
        return switch (take(key)) {
            case null -> Map.of();
            case Map<?, ?> map -> Json.asObject(map);
            default -> throw refusal("needs an object for [" + key + "]");
        };
    }

    /** The object under the key, which is empty if the key is absent. */
    public Options object(String key) {
        return new Options(key, take(key), code);
    }

    public List<Object> list(String key) {
        return asList(take(key));
    }

    /** What the reader makes of each element. Every search asks for many lists that it lacks, so those cost nothing. */
    public <T> List<T> list(String key, Function<Object, T> reader) {
        return has(key) ? list(key).stream().map(reader).toList() : List.of();
    }

    public List<Object> scalars(String key) {
        return list(key, value -> checkScalar(key, value));
    }

    public List<String> strings(String key) {
        return list(key, value -> checkScalar(key, value).toString());
    }

    /** Takes everything that is left, for an object whose keys the user chooses. */
    public Map<String, Object> entries() {
        Map<String, Object> entries = new LinkedHashMap<>(rest);
        rest.clear();
        return entries;
    }

    /** The only key that is left. */
    public String soleKey(String what) {
        if (rest.size() != 1) {
            throw refusal("needs exactly one %s, but has %s".formatted(what, rest.keySet()));
        }
        return rest.keySet().iterator().next();
    }

    /** The object under the key, where a bare value is short for an object that holds it under {@code shortFor}. */
    public Options expanded(String key, String shortFor) {
        Object value = required(key);
        return new Options(owner, value instanceof Map ? value : Map.of(shortFor, value), code);
    }

    /** Accepts options that tune how Elasticsearch works and cannot change an answer. */
    public void acceptHints(String... keys) {
        for (String key : keys) {
            rest.remove(key);
        }
    }

    /** As {@link #done}, and names the one of these keys that an unknown key may be a slip for. */
    public void done(String... known) {
        for (String key : rest.keySet()) {
            for (String meant : known) {
                if (Operations.run(new LevenshteinAutomata(meant, true).toAutomaton(1), key)) {
                    throw refusal("unknown field [%s] did you mean [%s]?".formatted(key, meant));
                }
            }
        }
        done();
    }

    public void done() {
        if (!rest.isEmpty()) {
            throw refusal("does not support " + rest.keySet());
        }
    }

    /** Takes these keys out, as an object of their own. */
    public Options split(String... keys) {
        Map<String, Object> taken = new HashMap<>();
        for (String key : keys) {
            taken.compute(key, (_, _) -> take(key));
        }
        return new Options(owner, taken, code);
    }

    public List<String> keys() {
        return List.copyOf(rest.keySet());
    }

    /** A string, or a list of strings with commas between them, as a URL would have it. Typed clients send a routing value so. */
    public @Nullable String joined(String key) {
        return has(key) ? String.join(",", strings(key)) : null;
    }
}
