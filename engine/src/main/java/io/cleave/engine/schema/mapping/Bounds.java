package io.cleave.engine.schema.mapping;

import java.time.ZoneId;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/**
 * The ends of a range, as a query gives them. A null end is open.
 *
 * @param format of dates, if not the field's own
 */
public record Bounds(
        @Nullable Object lower,
        boolean includesLower,
        @Nullable Object upper,
        boolean includesUpper,
        @Nullable String format,
        ZoneId zone,
        long now) {
    public static Bounds exactly(Object value, long now) {
        return new Bounds(value, true, value, true, null, ZoneOffset.UTC, now);
    }

    /** The same, with another time for {@code now}. */
    public Bounds at(long time) {
        return new Bounds(lower, includesLower, upper, includesUpper, format, zone, time);
    }
}
