package io.cleave.control.rebalance;

import io.cleave.control.placement.Refusal;
import io.cleave.model.error.CleaveException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** A request's parameters. Each is taken once, and any that nothing takes is refused by name. */
final class Parameters {
    private final Map<String, String> remaining = new TreeMap<>();
    private final String sentText;

    Parameters(Map<String, String[]> sent) {
        sent.forEach((name, values) -> {
            if (values.length > 1) {
                throw Refusal.of("the parameter [%s] is given more than once".formatted(name));
            }
            remaining.put(name, values[0]);
        });
        sentText = remaining.entrySet().stream().map(Object::toString).collect(Collectors.joining("&"));
    }

    /** Whether it only asks for a plan. This takes nothing. */
    boolean isDryRun() {
        return "true".equals(remaining.get("dry_run"));
    }

    /** Everything that was sent. */
    @Override
    public String toString() {
        return sentText;
    }

    Optional<String> optional(String name) {
        String value = remaining.remove(name);
        if (value != null && value.isBlank()) {
            throw Refusal.of("the parameter [%s] is empty".formatted(name));
        }
        return Optional.ofNullable(value);
    }

    String required(String name) {
        return optional(name).orElseThrow(() -> missing(name));
    }

    Optional<Integer> number(String name, int min, int max) {
        return longNumber(name, min, max).map(Math::toIntExact);
    }

    Optional<Long> longNumber(String name, long min, long max) {
        return optional(name).map(text -> {
            if (!text.matches("-?\\d{1,18}") || Long.parseLong(text) < min || Long.parseLong(text) > max) {
                throw Refusal.of("[%s] must be a whole number from %d to %d, not [%s]".formatted(name, min, max, text));
            }
            return Long.parseLong(text);
        });
    }

    int requiredNumber(String name, int min, int max) {
        return number(name, min, max).orElseThrow(() -> missing(name));
    }

    boolean flag(String name) {
        return choice(name, List.of(true, false)).orElse(false);
    }

    /** The choice whose name is given, in any case. */
    <T> Optional<T> choice(String name, List<T> choices) {
        return optional(name)
                .map(text -> choices.stream()
                        .filter(choice -> choice.toString().equalsIgnoreCase(text))
                        .findFirst()
                        .orElseThrow(
                                () -> Refusal.of("[%s] must be one of %s, not [%s]".formatted(name, choices, text))));
    }

    <T extends Enum<T>> T requiredChoice(String name, Class<T> choices) {
        return choice(name, List.of(choices.getEnumConstants())).orElseThrow(() -> missing(name));
    }

    void requireNoMore() {
        if (!remaining.isEmpty()) {
            throw Refusal.of("this request does not take the parameters %s".formatted(remaining.keySet()));
        }
    }

    static CleaveException missing(String name) {
        return Refusal.of("the parameter [%s] is required".formatted(name));
    }
}
