package io.cleave.model.topology;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.units.ByteSize;
import java.util.Map;

/** The cluster settings that limit, on each node, how fast an operation's background work goes. */
public enum RateLimit {
    /** Files that are copied to make a core. Keeping a working replica up to date is never limited. */
    COPYING("indices.recovery.max_bytes_per_sec", "500mb"),
    /** What settling merges write. */
    SETTLING("indices.settling.max_bytes_per_sec", "0");

    /** Below this, a pin would lapse between two chunks. */
    private static final long LOWEST = 64 << 10;

    private final String setting;
    private final String byDefault;

    RateLimit(String setting, String byDefault) {
        this.setting = setting;
        this.byDefault = byDefault;
    }

    public String setting() {
        return setting;
    }

    /** Bytes a second, or 0 for no limit. */
    public long in(Topology topology) {
        return in(Entries.clusterSettings(topology));
    }

    /** Refuses a bad value by name. */
    public long in(Map<String, Object> settings) {
        long rate = ByteSize.parse(String.valueOf(settings.getOrDefault(setting, byDefault)), setting);
        if (rate != 0 && rate < LOWEST) {
            throw new CleaveException(
                    ErrorCode.ILLEGAL_ARGUMENT,
                    "[%s] is %s, and must be 0 for no limit or at least %s"
                            .formatted(setting, ByteSize.format(rate), ByteSize.format(LOWEST)));
        }
        return rate;
    }
}
