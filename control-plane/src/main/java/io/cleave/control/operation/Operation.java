package io.cleave.control.operation;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One request, without its tasks.
 *
 * @param number rises with each operation, and so orders the queues
 * @param kind the scaling strategy or action that was asked for
 * @param reason why the cluster started it by itself; null if a user did
 */
public record Operation(
        String id,
        long number,
        String kind,
        @Nullable String reason,
        Instant submitted,
        @Nullable Instant ended) {
    Operation endedAt(Instant time) {
        return new Operation(id, number, kind, reason, submitted, time);
    }
}
