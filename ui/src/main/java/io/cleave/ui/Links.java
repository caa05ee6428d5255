package io.cleave.ui;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Links to the present page with other parameters. Templates know it as {@code here}. */
public record Links(String path, Map<String, String[]> parameters) {
    private static final String FIRST_ROW = "from";

    public String get(String name) {
        return all(name).stream().findFirst().orElse("");
    }

    public List<String> all(String name) {
        return List.of(parameters.getOrDefault(name, new String[0]));
    }

    /** Names and values in turn. Any change but to the first row goes back to the first row. */
    public String with(Object... pairs) {
        Map<String, List<String>> changed = new LinkedHashMap<>();
        for (int i = 0; i < pairs.length; i += 2) {
            changed.put(pairs[i].toString(), List.of(pairs[i + 1].toString()));
        }
        return link(changed);
    }

    /** Adds a value to a parameter that has several, or takes it out if it is there. */
    public String toggling(String name, String value) {
        List<String> values = new ArrayList<>(all(name));
        if (!values.remove(value)) {
            values.add(value);
        }
        return link(Map.of(name, values));
    }

    private String link(Map<String, List<String>> changed) {
        Map<String, List<String>> merged = new LinkedHashMap<>();
        parameters.keySet().stream()
                .filter(name -> !name.equals(FIRST_ROW))
                .forEach(name -> merged.put(name, all(name)));
        merged.putAll(changed);
        return merged.entrySet().stream()
                .flatMap(parameter -> parameter.getValue().stream()
                        .filter(value -> !value.isEmpty())
                        .map(value ->
                                URLEncoder.encode(parameter.getKey(), UTF_8) + "=" + URLEncoder.encode(value, UTF_8)))
                .collect(Collectors.joining("&", path + "?", ""));
    }
}
