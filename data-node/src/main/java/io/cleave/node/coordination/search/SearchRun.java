package io.cleave.node.coordination.search;

import static java.util.Objects.requireNonNullElse;

import io.cleave.engine.support.concurrent.Cancellation;
import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * One search, or one page of a scroll, while its coordinator works on it.
 *
 * @param id names it to the nodes, should it be cancelled
 * @param timed whether the caller set the deadline
 * @param partial whether it may answer with what it has found when time or copies run out
 * @param holdMillis how much longer held readers must stay open
 */
public record SearchRun(
        long id,
        Deadline deadline,
        boolean timed,
        boolean partial,
        int batchSize,
        long holdMillis,
        Cancellation cancellation) {
    static final Duration LONGEST = Duration.ofMinutes(10);

    /** A timeout asks for what is found in that time, unless the caller says that only a whole answer will do. */
    public static SearchRun start(@Nullable Duration timeout, SearchOptions options, long holdMillis) {
        return new SearchRun(
                ThreadLocalRandom.current().nextLong(),
                Deadline.after(requireNonNullElse(timeout, LONGEST)),
                timeout != null,
                requireNonNullElse(options.allowsPartial(), timeout != null),
                options.batchSize(),
                holdMillis,
                options.cancellation());
    }

    public static CleaveException cancelled() {
        return new CleaveException(ErrorCode.TASK_CANCELLED, "the search was cancelled");
    }

    public void requireWanted() {
        if (cancellation.isCancelled()) {
            throw cancelled();
        }
    }

    /** Throws if it was cancelled. */
    public boolean hasTime() {
        requireWanted();
        return !deadline.hasPassed();
    }
}
