package io.cleave.node.coordination.access;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.model.access.Limits;
import io.cleave.model.error.CleaveException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** Holds each user, with all of that user's keys, to the limits of their roles on this node. */
public final class UserRates {
    /** A user who has not written for this long may send that much at once. */
    private static final Duration BURST = Duration.ofSeconds(1);

    private final Map<String, Integer> reading = new ConcurrentHashMap<>();
    private final Map<String, Integer> detached = new ConcurrentHashMap<>();
    private final Map<String, Deadline> paidUntil = new HashMap<>();

    /** Runs a request that reads, unless the caller has too many under way. */
    public <T> T reading(Caller caller, Supplier<T> request) {
        return counted(reading, caller, request);
    }

    /** The same for a search that outlives its request. These count apart, so that the requests for their answers get through. */
    public <T> T readingDetached(Caller caller, Supplier<T> search) {
        return counted(detached, caller, search);
    }

    private static <T> T counted(Map<String, Integer> reading, Caller caller, Supplier<T> request) {
        int limit = caller.identity().rights().rates().concurrentSearches();
        if (limit == 0) {
            return request.get();
        }
        String user = caller.identity().user().name();
        try {
            if (reading.merge(user, 1, Integer::sum) > limit) {
                throw CleaveException.tooSoon(
                        "[%s] may run %d searches at once on a node, as its role's [%s] says"
                                .formatted(user, limit, Limits.SEARCHES),
                        Duration.ZERO);
            }
            return request.get();
        } finally {
            reading.compute(user, (_, running) -> running == null || running == 1 ? null : running - 1);
        }
    }

    /** Counts some writes, or refuses them all. A bulk of any size passes once the earlier ones have been paid for. */
    public void admitWrites(Caller caller, int writes) {
        Duration wait = pay(caller, writes);
        if (wait.isPositive()) {
            throw CleaveException.tooSoon(
                    "[%s] may send %d writes a second to a node, as its role's [%s] says"
                            .formatted(
                                    caller.identity().user().name(),
                                    caller.identity().rights().rates().writesPerSecond(),
                                    Limits.WRITES),
                    wait);
        }
    }

    /** The same for a task, which waits where a request is refused. */
    public void awaitWrites(Caller caller, int writes) {
        for (Duration wait = pay(caller, writes); wait.isPositive(); wait = pay(caller, writes)) {
            LockSupport.parkNanos(wait.toNanos());
        }
    }

    /** Returns zero if it has counted the writes, and otherwise how long until it would. */
    private synchronized Duration payLimited(String user, int rate, int writes) {
        Deadline paid = paidUntil.getOrDefault(user, Deadline.now()).orLater(Deadline.now());
        Duration wait = paid.remaining().minus(BURST);
        if (wait.isPositive()) {
            return wait;
        }
        paidUntil.values().removeIf(Deadline::hasPassed);
        paidUntil.put(user, paid.plus(Duration.ofSeconds(writes).dividedBy(rate)));
        return Duration.ZERO;
    }

    private Duration pay(Caller caller, int writes) {
        int rate = caller.identity().rights().rates().writesPerSecond();
        return rate == 0 ? Duration.ZERO : payLimited(caller.identity().user().name(), rate, writes);
    }
}
