package io.cleave.engine.support.time;

import io.cleave.model.units.TimeValue;

/** Lengths of time that may have a sign, such as {@code -6h}. */
final class Spans {
    private Spans() {}

    static long millis(String setting, String text) {
        boolean negative = text.startsWith("-");
        long length = TimeValue.parse(negative || text.startsWith("+") ? text.substring(1) : text, setting)
                .toMillis();
        return negative ? -length : length;
    }
}
