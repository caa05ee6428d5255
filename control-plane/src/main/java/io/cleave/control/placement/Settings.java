package io.cleave.control.placement;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A flat map of settings, whose readers refuse a bad value by the setting's name. */
record Settings(Map<String, Object> values) {
    Optional<String> text(String name) {
        return Optional.ofNullable(values.get(name)).map(Object::toString);
    }

    /** A value that is a JSON array, or text with commas. */
    List<String> list(String name) {
        Stream<String> items = values.get(name) instanceof List<?> array
                ? array.stream().map(String::valueOf)
                : text(name).stream().flatMap(text -> Arrays.stream(text.split(",")));
        return items.map(String::strip).filter(item -> !item.isEmpty()).toList();
    }

    /** A positive number, where -1 stands for no limit. */
    int limit(String name, int otherwise) {
        String text = text(name).orElse(null);
        if (text == null) {
            return otherwise;
        }
        if (text.equals("-1")) {
            return Integer.MAX_VALUE;
        }
        if (!text.matches("[1-9]\\d{0,8}")) {
            throw Refusal.of("[%s] must be a positive number, or -1 for no limit, not [%s]".formatted(name, text));
        }
        return Integer.parseInt(text);
    }

    /** One of the choices; the first if the setting is absent. */
    String choice(String name, String... choices) {
        String text = text(name).orElse(choices[0]).toLowerCase(Locale.ROOT);
        if (!List.of(choices).contains(text)) {
            throw Refusal.of("[%s] must be one of %s, not [%s]".formatted(name, List.of(choices), text));
        }
        return text;
    }
}
