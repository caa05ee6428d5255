package io.cleave.control.operation;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One request, without its tasks.
 *
 * @param number rises with each operation, and so orders the queues
 * @param kind the scaling strategy or action that was asked for
 * @param reason why the cluster started it by itself, or what the user gave as the reason
 * @param requester who asked for it; null if the cluster started it by itself
 * @param request what they sent, or its start
 */
public record Operation(
        String id,
        long number,
        String kind,
        @Nullable String reason,
        @Nullable String requester,
        @Nullable String request,
        Instant submitted,
        @Nullable Instant ended) {
    private static final int LONGEST_REQUEST = 2000;

    Operation endedAt(Instant time) {
        return new Operation(id, number, kind, reason, requester, request, submitted, time);
    }

    Operation requestedBy(String user, String text) {
        return new Operation(
                id,
                number,
                kind,
                reason,
                user,
                text.length() > LONGEST_REQUEST ? text.substring(0, LONGEST_REQUEST) + "…" : text,
                submitted,
                ended);
    }
}
