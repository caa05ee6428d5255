package io.cleave.engine.support.time;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Month;
import java.time.Year;
import java.time.ZoneId;
import java.time.ZoneOffset;

/** Reads ISO 8601 dates with an optional time. Most documents hold one, so this uses no {@link DateTimeFormatter}. */
final class IsoDates {
    /** Stands for text that is not a date. */
    static final long INVALID = Long.MIN_VALUE;

    private final String text;
    private final boolean strict;
    private int position;
    private boolean failed;

    private IsoDates(String text, boolean strict) {
        this.text = text;
        this.strict = strict;
    }

    /**
     * @param strict whether each part must have all its digits
     * @param roundUp whether the parts of the time that are left out take their highest value
     */
    static long parse(String text, boolean strict, boolean roundUp, ZoneId zone) {
        return new IsoDates(text, strict).read(roundUp, zone);
    }

    private long read(boolean roundUp, ZoneId defaultZone) {
        int year = (skip('-') ? -1 : 1) * digits(4, 0, 9999);
        int month = 1;
        int day = 1;
        int hour = roundUp ? 23 : 0;
        int minute = roundUp ? 59 : 0;
        int second = minute;
        int milli = roundUp ? 999 : 0;
        ZoneId zone = defaultZone;
        if (skip('-')) {
            month = digits(2, 1, 12);
            day = skip('-') ? digits(2, 1, Month.of(month).length(Year.isLeap(year))) : 1;
        }
        if (skip('T') && position < text.length()) {
            hour = digits(2, 0, 23);
            if (skip(':')) {
                minute = digits(2, 0, 59);
                if (skip(':')) {
                    second = digits(2, 0, 59);
                    milli = skip('.') || skip(',') ? fraction() : milli;
                }
            }
            zone = zone(defaultZone);
        }
        if (failed || position < text.length()) {
            return INVALID;
        }
        long seconds = zone instanceof ZoneOffset offset
                ? LocalDate.of(year, month, day).toEpochDay() * 86_400
                        + hour * 3600L
                        + minute * 60L
                        + second
                        - offset.getTotalSeconds()
                : LocalDateTime.of(year, month, day, hour, minute, second)
                        .atZone(zone)
                        .toEpochSecond();
        return seconds * 1000 + milli;
    }

    private ZoneId zone(ZoneId fallback) {
        if (failed || position == text.length()) {
            return fallback;
        }
        if (skip('Z')) {
            return ZoneOffset.UTC;
        }
        try {
            ZoneId zone = ZoneId.of(text.substring(position));
            position = text.length();
            return zone;
        } catch (DateTimeException _) {
            failed = true;
            return fallback;
        }
    }

    private boolean skip(char expected) {
        boolean found = position < text.length() && text.charAt(position) == expected;
        position += found ? 1 : 0;
        return found;
    }

    private boolean atDigit() {
        return position < text.length() && text.charAt(position) >= '0' && text.charAt(position) <= '9';
    }

    private int digits(int width, int min, int max) {
        int start = position;
        int value = 0;
        while (position - start < width && atDigit()) {
            value = value * 10 + text.charAt(position++) - '0';
        }
        failed |= position - start < (strict ? width : 1) || value < min || value > max;
        return Math.clamp(value, min, max);
    }

    private int fraction() {
        int start = position;
        int millis = 0;
        for (int scale = 100; position - start < 9 && atDigit(); scale /= 10) {
            millis += scale * (text.charAt(position++) - '0');
        }
        failed |= position == start;
        return millis;
    }
}
