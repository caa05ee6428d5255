package io.cleave.engine.support.text;

import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.model.error.CleaveException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Cuts a text at the delimiters that lie between the keys of a pattern. It never goes back, so its time is linear. */
public final class Dissect {
    private static final Pattern KEY = Pattern.compile("%\\{([^}]*+)}");
    private static final Pattern PARTS = Pattern.compile("([+?*&]?)([^/]*?)(?:/(\\d{1,6}))?(->)?");

    /**
     * A {@code %{key}}, and the text that follows it.
     *
     * @param modifier {@code +} appends, {@code ?} skips, and {@code *} gives the name for the value of {@code &}
     * @param padded whether the delimiter may be repeated
     */
    private record Key(String modifier, String name, int order, boolean padded, String delimiter) {}

    private final String pattern;
    private final String prefix;
    private final String separator;
    private final List<Key> keys = new ArrayList<>();

    public Dissect(String pattern, String separator) {
        this.pattern = pattern;
        this.separator = separator;
        List<MatchResult> found = KEY.matcher(pattern).results().toList();
        if (found.isEmpty()) {
            throw refusal("it has no key");
        }
        prefix = pattern.substring(0, found.getFirst().start());
        for (int i = 0; i < found.size(); i++) {
            boolean last = i == found.size() - 1;
            String delimiter = pattern.substring(
                    found.get(i).end(),
                    last ? pattern.length() : found.get(i + 1).start());
            Matcher parts = PARTS.matcher(found.get(i).group(1));
            if (!parts.matches() || (delimiter.isEmpty() && !last)) {
                throw refusal("[%s] is malformed, or has no delimiter after it"
                        .formatted(found.get(i).group()));
            }
            int order = parts.group(3) == null ? 0 : Integer.parseInt(parts.group(3));
            keys.add(new Key(parts.group(1), parts.group(2), order, parts.group(4) != null, delimiter));
        }
        if (!named("*").equals(named("&"))) {
            throw refusal("each key with * needs one with &, and the other way round");
        }
    }

    private List<String> named(String modifier) {
        return keys.stream()
                .filter(key -> key.modifier.equals(modifier))
                .map(Key::name)
                .sorted()
                .toList();
    }

    private CleaveException refusal(String reason) {
        return Options.illegal("Unable to parse the dissect pattern [%s]: %s".formatted(pattern, reason));
    }

    /**
     * The values by name, or null if the text does not match.
     *
     * @param prefixOfRead goes before each name that the text itself gives
     */
    public @Nullable Map<String, String> cut(String text, String prefixOfRead) {
        List<Map.Entry<Key, String>> values = new ArrayList<>(keys.size());
        int at = text.startsWith(prefix) ? prefix.length() : -1;
        for (Key key : keys) {
            int end = at < 0 ? -1 : key.delimiter.isEmpty() ? text.length() : text.indexOf(key.delimiter, at);
            if (end < 0) {
                return null;
            }
            values.add(Map.entry(key, text.substring(at, end)));
            at = end + key.delimiter.length();
            while (key.padded && !key.delimiter.isEmpty() && text.startsWith(key.delimiter, at)) {
                at += key.delimiter.length();
            }
        }
        return fields(values, prefixOfRead);
    }

    private Map<String, String> fields(List<Map.Entry<Key, String>> values, String prefixOfRead) {
        Map<String, String> names = new HashMap<>();
        values.stream()
                .filter(value -> value.getKey().modifier.equals("*"))
                .forEach(value -> names.put(value.getKey().name, value.getValue()));
        values.sort(Comparator.comparingInt(value -> value.getKey().order));
        Map<String, String> fields = new LinkedHashMap<>();
        for (Map.Entry<Key, String> value : values) {
            Key key = value.getKey();
            if (key.modifier.equals("&")) {
                fields.put(prefixOfRead + names.get(key.name), value.getValue());
            } else if (!key.name.isEmpty() && (key.modifier.isEmpty() || key.modifier.equals("+"))) {
                fields.merge(key.name, value.getValue(), (first, next) -> {
                    MemoryAccount.current().charge(4L * separator.length());
                    return first + separator + next;
                });
            }
        }
        return fields;
    }
}
