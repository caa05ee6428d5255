package io.cleave.model.definition;

import io.cleave.model.text.Glob;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A change to flat settings.
 *
 * @param resets the names or patterns of the settings that go back to their defaults, before the values are set
 */
public record SettingsChange(Map<String, Object> values, List<String> resets) {
    public static final SettingsChange NONE = new SettingsChange(Map.of(), List.of());

    public Map<String, Object> appliedTo(Map<String, Object> settings) {
        Map<String, Object> changed = new TreeMap<>(settings);
        changed.keySet().removeIf(name -> Glob.matchesAny(resets, name));
        changed.putAll(values);
        return changed;
    }

    /** What a user sends to undo this change to these settings. A null resets its setting. */
    public Map<String, @Nullable Object> undoing(Map<String, Object> before) {
        Map<String, @Nullable Object> undo = new TreeMap<>();
        values.keySet().forEach(name -> undo.put(name, null));
        before.forEach((name, value) -> {
            if (values.containsKey(name) || Glob.matchesAny(resets, name)) {
                undo.put(name, value);
            }
        });
        return undo;
    }
}
