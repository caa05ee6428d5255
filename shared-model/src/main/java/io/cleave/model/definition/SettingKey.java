package io.cleave.model.definition;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.units.TimeValue;
import java.time.Duration;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One setting's name, type and default. The same key checks a user's value and reads the stored one. */
public final class SettingKey<T> {
    private final String name;
    private final String defaultText;
    private final Function<String, T> parser;
    private final T byDefault;

    /** The parser refuses a bad value by the setting's name. */
    public SettingKey(String name, String defaultText, Function<String, T> parser) {
        this.name = name;
        this.defaultText = defaultText;
        this.parser = parser;
        byDefault = parser.apply(defaultText);
    }

    public static SettingKey<String> text(String name, String byDefault) {
        return new SettingKey<>(name, byDefault, text -> text);
    }

    public static SettingKey<Boolean> flag(String name, boolean byDefault) {
        return new SettingKey<>(name, Boolean.toString(byDefault), text -> switch (text) {
            case "true" -> true;
            case "false" -> false;
            default -> throw refusal(name, text, "one of [true, false]");
        });
    }

    public static SettingKey<Long> number(String name, long byDefault, long least, long most) {
        return new SettingKey<>(name, Long.toString(byDefault), text -> {
            if (!text.matches("-?\\d{1,18}") || Long.parseLong(text) < least || Long.parseLong(text) > most) {
                throw refusal(name, text, "a whole number from %d to %d".formatted(least, most));
            }
            return Long.parseLong(text);
        });
    }

    /** Its value is negative for "-1". */
    public static SettingKey<Duration> time(String name, String byDefault) {
        return new SettingKey<>(name, byDefault, text -> TimeValue.parse(text, name));
    }

    public static CleaveException refusal(String name, String value, String expected) {
        return new CleaveException(
                ErrorCode.ILLEGAL_ARGUMENT,
                "Failed to parse value [%s] for setting [%s]: expected %s".formatted(value, name, expected));
    }

    /** What {@code include_defaults} shows of these keys. */
    public static Map<String, Object> defaults(SettingKey<?>... keys) {
        return Stream.of(keys).collect(Collectors.toUnmodifiableMap(SettingKey::name, key -> key.defaultText));
    }

    public String name() {
        return name;
    }

    public T parse(String text) {
        return parser.apply(text);
    }

    /** Its value among flat settings. */
    public T in(Map<String, Object> settings) {
        Object value = settings.get(name);
        return value == null ? byDefault : parser.apply(value.toString());
    }

    public T in(Definition definition) {
        return in(definition.settings());
    }
}
