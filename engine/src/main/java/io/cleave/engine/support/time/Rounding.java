package io.cleave.engine.support.time;

import io.cleave.engine.support.json.Options;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;

/** Cuts time into the buckets of a date histogram. Times are milliseconds since the epoch. */
public sealed interface Rounding {
    /** The start of the bucket that holds the time. */
    long floor(long time);

    /** The start of the bucket after the one that starts at this time. */
    long next(long start);

    long typicalLength();

    /** The length of every bucket, or 0 if they differ. */
    long constantLength();

    /** Reads {@code calendar_interval} or {@code fixed_interval}, and {@code offset}. */
    static Rounding parse(Options options, ZoneId zone) {
        String calendar = options.string("calendar_interval");
        String fixed = options.string("fixed_interval");
        long offset = Spans.millis("offset", options.string("offset", "0"));
        if (calendar != null && fixed == null) {
            return new ByCalendar(CalendarUnit.named(calendar), zone, offset);
        }
        if (fixed == null || calendar != null) {
            throw options.refusal("needs either [calendar_interval] or [fixed_interval]");
        }
        long length = Spans.millis("fixed_interval", fixed);
        if (length <= 0) {
            throw options.refusal("needs a [fixed_interval] above zero");
        }
        return new Fixed(length, zone.getRules(), offset);
    }

    record ByCalendar(CalendarUnit unit, ZoneId zone, long offset) implements Rounding {
        @Override
        public long constantLength() {
            return zone.getRules().isFixedOffset() && unit.compareTo(CalendarUnit.MONTH) < 0 ? typicalLength() : 0;
        }

        @Override
        public long floor(long time) {
            return unit.floor(Instant.ofEpochMilli(time - offset).atZone(zone))
                            .toInstant()
                            .toEpochMilli()
                    + offset;
        }

        @Override
        public long next(long start) {
            return Rounding.after(this, start);
        }

        @Override
        public long typicalLength() {
            return unit.typicalLength().toMillis();
        }
    }

    /** Multiples of a length, on the local clock. */
    record Fixed(long typicalLength, ZoneRules zone, long offset) implements Rounding {
        @Override
        public long constantLength() {
            return zone.isFixedOffset() ? typicalLength : 0;
        }

        @Override
        public long floor(long time) {
            long at = time - offset;
            while (true) {
                long shift = zone.getOffset(Instant.ofEpochMilli(at)).getTotalSeconds() * 1000L;
                long start = Math.floorDiv(at + shift, typicalLength) * typicalLength - shift;
                ZoneOffsetTransition change = zone.previousTransition(Instant.ofEpochMilli(at + 1));
                if (change == null || change.toEpochSecond() * 1000 <= start) {
                    return start + offset;
                }
                if (change.isGap()
                        && start + shift >= change.getDateTimeBefore().toEpochSecond(ZoneOffset.UTC) * 1000) {
                    // The clocks skipped the local time at which this bucket would start.
                    return change.toEpochSecond() * 1000 + offset;
                }
                at = change.toEpochSecond() * 1000 - 1;
            }
        }

        @Override
        public long next(long start) {
            return Rounding.after(this, start);
        }
    }

    /** Buckets vary in length, so this probes in half steps until it lands in another. */
    private static long after(Rounding rounding, long start) {
        if (start > Long.MAX_VALUE / 2) {
            throw Options.illegal("[%d] is too far in the future for a date histogram".formatted(start));
        }
        long step = Math.ceilDiv(rounding.typicalLength(), 2);
        long next = start;
        for (long probe = start + step; next <= start; probe += step) {
            next = rounding.floor(probe);
        }
        for (long earlier; (earlier = rounding.floor(next - 1)) > start; ) {
            next = earlier;
        }
        return next;
    }
}
