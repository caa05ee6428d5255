package io.cleave.node.coordination.catalog;

import io.cleave.engine.support.json.Errors;
import io.cleave.model.definition.SettingKey;
import io.cleave.model.text.Glob;
import io.cleave.model.units.TimeValue;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/**
 * The rule for one setting, or for all that a pattern names.
 *
 * @param dynamic whether it may change once its collection exists
 * @param check takes the name and the value, and throws if the value will not do
 */
public record Setting(String pattern, boolean dynamic, BiConsumer<String, String> check) {
    public static Setting any(String pattern) {
        return new Setting(pattern, true, (_, _) -> {});
    }

    public static Setting of(SettingKey<?> key) {
        return new Setting(key.name(), true, (_, value) -> key.parse(value));
    }

    public static Setting number(String pattern, long least, long most) {
        return new Setting(
                pattern,
                true,
                (name, value) -> SettingKey.number(name, least, least, most).parse(value));
    }

    public static Setting flag(String pattern) {
        return choice(pattern, "true", "false");
    }

    static Setting choice(String pattern, String... choices) {
        return new Setting(pattern, true, (name, value) -> {
            if (!List.of(choices).contains(value)) {
                throw SettingKey.refusal(name, value, "one of " + List.of(choices));
            }
        });
    }

    static Setting time(String pattern) {
        return new Setting(pattern, true, (name, value) -> TimeValue.parse(value, name));
    }

    Setting fixed() {
        return new Setting(pattern, false, check);
    }

    /** Checks each setting by the first rule that names it. */
    public static void checkAll(List<Setting> rules, Map<String, Object> settings, boolean onlyDynamic) {
        settings.forEach((name, value) -> {
            Setting rule = rules.stream()
                    .filter(each -> Glob.matches(each.pattern, name))
                    .findFirst()
                    .orElseThrow(() -> Errors.illegalArgument("unknown or unsupported setting [%s]".formatted(name)));
            if (onlyDynamic && !rule.dynamic) {
                throw Errors.illegalArgument(
                        "Can't update non dynamic settings [[%s]]; POST /{index}/_remap changes them".formatted(name));
            }
            if (!Settings.RESET.equals(value)) {
                rule.check.accept(name, value.toString());
            }
        });
    }
}
