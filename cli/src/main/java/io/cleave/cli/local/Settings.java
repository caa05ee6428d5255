package io.cleave.cli.local;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import io.cleave.cli.terminal.CommandException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * The Spring properties of a local cluster's processes. Their values may be secret.
 *
 * @param values by {@code TARGET:NAME}, where the target is one process, or all of a kind
 */
record Settings(@JsonValue Map<String, String> values) {
    static final Settings NONE = new Settings(Map.of());
    static final String NODES = "nodes";
    static final String CONTROL_PLANES = "control-planes";

    private static final Pattern KEY =
            Pattern.compile("(all|nodes|control-planes|(node|control-plane)-[1-9]\\d*):[\\w.\\[\\]-]+");

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    Settings {
        for (String key : values.keySet()) {
            if (!KEY.matcher(key).matches()) {
                throw new CommandException("--set takes TARGET:NAME=VALUE, where TARGET is all, nodes, control-planes"
                        + " or a process such as node-2, not " + key);
            }
        }
        values = Collections.unmodifiableMap(new TreeMap<>(values));
    }

    public Settings changed(Map<String, String> set, List<String> unset) {
        Map<String, String> changed = new TreeMap<>(values);
        for (String key : unset) {
            if (changed.remove(key) == null) {
                throw new CommandException("--unset %s names nothing that is set".formatted(key));
            }
        }
        changed.putAll(set);
        return new Settings(changed);
    }

    /** The properties of one process, by name. The narrowest target wins. */
    Map<String, String> of(String kind, String process) {
        Map<String, String> properties = new TreeMap<>();
        for (String prefix : List.of("all:", kind + ":", process + ":")) {
            values.forEach((key, value) -> {
                if (key.startsWith(prefix)) {
                    properties.put(key.substring(prefix.length()), value);
                }
            });
        }
        return properties;
    }

    @Override
    public String toString() {
        return values.keySet().toString();
    }
}
