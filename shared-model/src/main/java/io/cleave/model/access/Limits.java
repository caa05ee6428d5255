package io.cleave.model.access;

import java.util.Map;
import java.util.TreeMap;

/** What a role lets each of its users ask of one node. Zero is no limit. */
public record Limits(int concurrentSearches, int writesPerSecond) {
    public static final Limits NONE = new Limits(0, 0);

    public static final String SEARCHES = "concurrent_searches";
    public static final String WRITES = "writes_per_second";

    /** The stricter of each. */
    Limits and(Limits other) {
        return new Limits(
                stricter(concurrentSearches, other.concurrentSearches),
                stricter(writesPerSecond, other.writesPerSecond));
    }

    private static int stricter(int one, int other) {
        return one == 0 || other == 0 ? Math.max(one, other) : Math.min(one, other);
    }

    Map<String, Object> json() {
        Map<String, Object> json = new TreeMap<>(Map.of(SEARCHES, concurrentSearches, WRITES, writesPerSecond));
        json.values().removeIf(Integer.valueOf(0)::equals);
        return json;
    }

    static Limits of(Map<String, Object> json) {
        return new Limits(
                ((Number) json.getOrDefault(SEARCHES, 0)).intValue(),
                ((Number) json.getOrDefault(WRITES, 0)).intValue());
    }
}
