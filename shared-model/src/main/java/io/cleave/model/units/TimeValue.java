package io.cleave.model.units;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A length of time as Elasticsearch writes it: a whole number and a unit, such as "1s" or "500ms". */
public final class TimeValue {
    /** What "-1" stands for: never, or without end. */
    public static final Duration NEVER = Duration.ofMillis(-1);

    /** Short enough that adding it to a nanosecond clock cannot overflow. */
    private static final Duration LONGEST = Duration.ofDays(36_500);

    private static final Pattern FORM = Pattern.compile("(\\d{1,18})\\s*([a-z]+)");
    private static final Map<String, TimeUnit> UNITS = Map.of(
            "nanos", TimeUnit.NANOSECONDS,
            "micros", TimeUnit.MICROSECONDS,
            "ms", TimeUnit.MILLISECONDS,
            "s", TimeUnit.SECONDS,
            "m", TimeUnit.MINUTES,
            "h", TimeUnit.HOURS,
            "d", TimeUnit.DAYS);

    private TimeValue() {}

    /**
     * The duration, which is negative only for "-1".
     *
     * @param name the setting or parameter, for the error message
     */
    public static Duration parse(String text, String name) {
        if (text.equals("-1")) {
            return NEVER;
        }
        if (text.equals("0")) {
            return Duration.ZERO;
        }
        Matcher form = FORM.matcher(text.strip().toLowerCase(Locale.ROOT));
        TimeUnit unit = form.matches() ? UNITS.get(form.group(2)) : null;
        if (unit == null) {
            throw new CleaveException(
                    ErrorCode.ILLEGAL_ARGUMENT,
                    "failed to parse [%s] with value [%s] as a time value: expected a whole number and one of d, h, m, s, ms, micros or nanos"
                            .formatted(name, text));
        }
        return Duration.ofNanos(Math.min(unit.toNanos(Long.parseLong(form.group(1))), LONGEST.toNanos()));
    }
}
