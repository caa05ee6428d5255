package io.cleave.node.shard.primary;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.node.shard.role.RoleContext;
import java.time.Duration;

/**
 * How long a change may wait for its refresh.
 *
 * <p>Each refresh flushes small segments that merges must then rewrite, and a shard that nobody searches gains nothing
 * by that. Unless its collection sets an interval, such a shard <em>rests</em>: it refreshes seldom, and the search that
 * ends the rest refreshes first. Searches therefore see what they would with a refresh every second.
 */
final class RefreshPace {
    private static final Duration REST_AFTER = Duration.ofSeconds(30);
    // These two bound the log that a promoted replica must replay.
    private static final Duration RESTING_INTERVAL = Duration.ofSeconds(5);
    private static final long RESTING_BYTES = 16 << 20;

    private final RoleContext roleContext;
    private volatile Duration interval;
    private volatile boolean intervalIsSet;
    private volatile boolean serving;
    private volatile Deadline restsFrom = Deadline.now();

    RefreshPace(RoleContext roleContext) {
        this.roleContext = roleContext;
        this.interval = roleContext.refreshInterval();
        this.intervalIsSet = roleContext.hasRefreshInterval();
    }

    /** Reads the collection's settings again, and says whether the interval has changed. */
    boolean review() {
        Duration before = interval;
        interval = roleContext.refreshInterval();
        intervalIsSet = roleContext.hasRefreshInterval();
        return !interval.equals(before);
    }

    Duration interval() {
        return interval;
    }

    /** A shard that is still following never rests, because writes will wait for its refresh at the cut-over. */
    void startServing() {
        serving = true;
    }

    boolean isResting() {
        return serving && !intervalIsSet && restsFrom.hasPassed();
    }

    void searched() {
        // Written about once a second, so that searches on many processors do not fight over it.
        if (restsFrom.remaining().compareTo(REST_AFTER.minusSeconds(1)) < 0) {
            restsFrom = Deadline.after(REST_AFTER);
        }
    }

    Duration delay(long unrefreshedBytes) {
        if (!isResting()) {
            return interval;
        }
        return unrefreshedBytes > RESTING_BYTES ? Duration.ZERO : RESTING_INTERVAL;
    }
}
