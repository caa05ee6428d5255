package io.cleave.control.rebalance;

import java.util.LinkedHashMap;
import java.util.Map;

/** An HTTP status, and the fields that follow {@code responseHeader}. */
record Answer(int status, Map<String, Object> fields) {
    record Failure(String msg, int code) {}

    static Answer of(String name, Object value) {
        return new Answer(200, Map.of(name, value));
    }

    static Answer error(int status, String reason) {
        return new Answer(status, Map.of("error", new Failure(reason, status)));
    }

    Answer and(String name, Object value) {
        Map<String, Object> more = new LinkedHashMap<>(fields);
        more.put(name, value);
        return new Answer(status, more);
    }
}
