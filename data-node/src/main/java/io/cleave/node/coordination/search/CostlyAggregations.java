package io.cleave.node.coordination.search;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.cleave.engine.support.concurrent.Deadline;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.SequencedSet;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.stereotype.Component;

/**
 * Lets only as many of a user's costly aggregations begin as can have turns. One that has begun keeps its buckets on several
 * nodes until it ends, so a flood of them would lengthen the garbage collector's pauses, which stop everybody.
 */
@Component
final class CostlyAggregations {
    /** Cheaper ones spend too much of their time on the network for a few to fill the user's share. */
    private static final long COSTLY_MICROS = 10_000;

    /** A search that takes this many times as long as usual no longer counts, so that it does not stop the others of its user. */
    private static final int COUNTED_FOR = 20;

    private final SearchTurns turns;
    private final int countedFor;
    private final LoadingCache<String, User> users =
            Caffeine.newBuilder().expireAfterAccess(Duration.ofMinutes(1)).build(_ -> new User());

    @Autowired
    CostlyAggregations(SearchTurns turns) {
        this(turns, COUNTED_FOR);
    }

    CostlyAggregations(SearchTurns turns, int countedFor) {
        this.turns = turns;
        this.countedFor = countedFor;
    }

    /**
     * Runs a search on this thread once it may begin.
     *
     * @param sideBySide how many such searches the cluster can run with no node in common
     * @param isWanted as for {@link SearchTurns#take}
     * @param search returns the microseconds that nodes spent on it
     */
    void run(String name, int sideBySide, BooleanSupplier isWanted, LongSupplier search) {
        User user = users.get(name);
        try {
            if (user.queueIfCostly()) {
                while (!user.tryBegin(sideBySide * turns.shareOf(name)) && isWanted.getAsBoolean()) {
                    LockSupport.parkNanos(SearchTurns.PATIENCE_NANOS);
                }
            }
            user.note(search.getAsLong());
        } finally {
            user.leave();
        }
    }

    /** A user's searches, by their threads. */
    private final class User {
        private final SequencedSet<Thread> waiting = new LinkedHashSet<>();
        private final Map<Thread, Deadline> begun = new HashMap<>();
        /** The first ones count as costly, since a flood begins before any of it has ended. */
        private long usualMicros = COSTLY_MICROS;

        synchronized void note(long micros) {
            usualMicros += (micros - usualMicros) / 4;
        }

        synchronized boolean queueIfCostly() {
            return usualMicros >= COSTLY_MICROS && waiting.add(Thread.currentThread());
        }

        synchronized boolean tryBegin(int share) {
            if (!waiting.getFirst().equals(Thread.currentThread())) {
                return false;
            }
            begun.values().removeIf(Deadline::hasPassed);
            if (begun.size() >= share) {
                return false;
            }
            begun.put(waiting.removeFirst(), Deadline.after(Duration.of(countedFor * usualMicros, ChronoUnit.MICROS)));
            wakeNext();
            return true;
        }

        synchronized void leave() {
            if (begun.remove(Thread.currentThread()) != null || waiting.remove(Thread.currentThread())) {
                wakeNext();
            }
        }

        private void wakeNext() {
            if (!waiting.isEmpty()) {
                LockSupport.unpark(waiting.getFirst());
            }
        }
    }
}
