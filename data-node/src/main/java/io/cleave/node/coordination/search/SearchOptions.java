package io.cleave.node.coordination.search;

import io.cleave.engine.support.concurrent.Cancellation;
import org.jspecify.annotations.Nullable;

/**
 * How a search runs, as against what it finds.
 *
 * @param sharedStatistics whether to score with the term statistics of all shards together
 * @param allowsPartial what the caller said of partial results, if anything
 * @param batchSize the most shards whose answers are held before they are reduced
 */
public record SearchOptions(
        Preference preference,
        boolean sharedStatistics,
        @Nullable Boolean allowsPartial,
        int batchSize,
        Cancellation cancellation) {
    public static final int DEFAULT_BATCH_SIZE = 512;

    /** For a search that must be complete, and that ends with the request on this thread. */
    public static SearchOptions complete() {
        return new SearchOptions(Preference.ANY, false, false, DEFAULT_BATCH_SIZE, Cancellation.ofRequest());
    }

    public SearchOptions endingWith(Cancellation other) {
        return new SearchOptions(preference, sharedStatistics, allowsPartial, batchSize, other);
    }
}
