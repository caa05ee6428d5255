package io.cleave.node.shard.following;

import io.cleave.engine.support.concurrent.Clock;
import io.cleave.engine.support.json.Json;
import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.EntryType;
import io.cleave.model.topology.Topology;
import java.time.Duration;
import java.util.Map;

/**
 * A follower's wish that a leader keep its logs, as an entry of the leader's topology. Every copy heeds it, since any may come to lead.
 *
 * @param positions where the follower would go on in each shard's log; of a shard that it has yet to meet, it needs all
 */
public record LogLease(int format, String collectionId, long expiresMillis, Map<Integer, Long> positions) {
    public static final int FORMAT = 1;
    public static final Duration LIFE = Duration.ofHours(12);
    public static final EntryType<LogLease> ENTRIES =
            new EntryType<>("log-lease/", (_, json) -> Json.MAPPER.convertValue(json, LogLease.class));
    private static final long MOST_BYTES = 1L << 30;

    /**
     * The position after which a core keeps its log for followers. A log that has grown too long is kept for none, and they copy
     * the collection again. The limit falls with the spare disk, so no number of cores can fill it.
     */
    public static long neededAfter(Topology topology, CoreId core, long logBytes, long spareBytes) {
        if (logBytes > Math.min(MOST_BYTES, spareBytes / 4)) {
            return Long.MAX_VALUE;
        }
        return ENTRIES.all(topology).values().stream()
                .filter(lease -> lease.collectionId.equals(core.collectionId()) && !lease.hasExpired())
                .mapToLong(lease -> lease.positions.getOrDefault(core.shard(), 0L))
                .min()
                .orElse(Long.MAX_VALUE);
    }

    public boolean hasExpired() {
        return Clock.MACHINE.millis() > expiresMillis;
    }
}
