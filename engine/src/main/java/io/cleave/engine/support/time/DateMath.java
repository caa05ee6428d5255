package io.cleave.engine.support.time;

import io.cleave.engine.support.json.Options;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads a date in a search, such as {@code now-1d/d} or {@code 2024-01-01||+1M}.
 *
 * @param now the same on every node that a search reaches
 */
public record DateMath(DateFormat format, ZoneId zone, long now) {
    private static final Pattern STEP = Pattern.compile("([-+]\\d{0,9}|/)([yMwdhHms])");

    /** The {@code time_zone} of an object, or UTC. */
    public static ZoneId zone(Options options) {
        String name = options.string("time_zone");
        try {
            return name == null ? ZoneOffset.UTC : ZoneId.of(name).normalized();
        } catch (DateTimeException _) {
            throw Options.illegal("unknown time zone [%s]".formatted(name));
        }
    }

    /** Milliseconds since the epoch. To round up is to take the last millisecond of a unit, and not the first. */
    public long parse(Object given, boolean roundUp) {
        if (given instanceof Number number) {
            return format.parse(number, roundUp, zone);
        }
        String text = given.toString();
        if (text.startsWith("now")) {
            return apply(now, text.substring(3), roundUp);
        }
        int bars = text.indexOf("||");
        return bars < 0
                ? format.parse(text, roundUp, zone)
                : apply(format.parse(text.substring(0, bars), false, zone), text.substring(bars + 2), roundUp);
    }

    private long apply(long anchor, String steps, boolean roundUp) {
        try {
            ZonedDateTime time = Instant.ofEpochMilli(anchor).atZone(zone);
            Matcher step = STEP.matcher(steps);
            for (int at = 0; at < steps.length(); at = step.end()) {
                if (!step.region(at, steps.length()).lookingAt()) {
                    throw Options.illegal("cannot read the date math [%s]".formatted(steps));
                }
                CalendarUnit unit = CalendarUnit.named("1" + step.group(2).replace('H', 'h'));
                String amount = step.group(1);
                if (amount.equals("/")) {
                    time = roundUp ? unit.add(unit.floor(time), 1).minusNanos(1_000_000) : unit.floor(time);
                } else {
                    time = unit.add(time, Long.parseLong(amount.length() == 1 ? amount + "1" : amount));
                }
            }
            return time.toInstant().toEpochMilli();
        } catch (DateTimeException | ArithmeticException _) {
            throw Options.illegal("the date math [%s] leaves the range of dates".formatted(steps));
        }
    }
}
