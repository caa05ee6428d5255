package io.cleave.node.coordination.names;

import static java.util.Objects.requireNonNullElse;

import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.time.DateFormat;
import io.cleave.engine.support.time.DateMath;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.time.ZoneId;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Names with date math, such as {@code <logs-{now/d}>} and {@code <logs-{now-1M/M{yyyy.MM|+12:00}}>}. */
public final class DatedNames {
    private static final Pattern DATE = Pattern.compile("\\{([^{}]++)(?:\\{([^{}|]++)(?:\\|([^{}]++))?})?}");

    private DatedNames() {}

    /** The name as of now. One that is not in angle brackets is its own. */
    public static String resolve(String name) {
        return name.startsWith("<") ? resolve(name, System.currentTimeMillis()) : name;
    }

    public static String resolve(String name, long now) {
        if (!name.startsWith("<") || !name.endsWith(">")) {
            return name;
        }

        String resolved = DATE.matcher(name.substring(1, name.length() - 1)).replaceAll(date -> {
            DateFormat format = DateFormat.of(requireNonNullElse(date.group(2), "yyyy.MM.dd"));
            ZoneId zone =
                    DateMath.zone(Options.of(name, Map.of("time_zone", requireNonNullElse(date.group(3), "UTC"))));
            return Matcher.quoteReplacement(
                    format.print(new DateMath(format, zone, now).parse(date.group(1), false), zone));
        });
        if (resolved.isEmpty() || resolved.contains("{") || resolved.contains("}")) {
            throw new CleaveException(ErrorCode.PARSE, "invalid dynamic name expression [%s]".formatted(name));
        }
        return resolved;
    }
}
