package io.cleave.node.search;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.node.concurrent.Deadline;
import io.cleave.node.dsl.Options;
import io.cleave.node.segment.View;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** Keeps views open on this node until their time runs out. */
@Component
final class Holds implements AutoCloseable {
    static final int MAX_OPEN = 1000;
    static final Duration LONGEST = Duration.ofHours(24);

    private record Hold(View view, Deadline expiry, boolean counted) {}

    private final Map<String, Hold> holds = new ConcurrentHashMap<>();
    private final AtomicInteger open = new AtomicInteger();
    private final ScheduledExecutorService sweeper = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().name("search-holds").daemon().factory());

    Holds(MeterRegistry meters) {
        Gauge.builder("cleave.search.open.contexts", open::get).register(meters);
        everySecond(() -> holds.keySet().forEach(id -> release(id, hold -> hold.expiry.hasPassed())));
    }

    void everySecond(Runnable task) {
        var _ = sweeper.scheduleWithFixedDelay(
                () -> {
                    try {
                        task.run();
                    } catch (RuntimeException failure) {
                        LoggerFactory.getLogger(Holds.class)
                                .warn("Could not release an expired search context", failure);
                    }
                },
                1,
                1,
                TimeUnit.SECONDS);
    }

    static long checkKeepAlive(Duration keepAlive) {
        if (!keepAlive.isPositive() || keepAlive.compareTo(LONGEST) > 0) {
            throw Options.illegal("Keep alive for request (%dms) must be above zero, and is too large above %dh."
                    .formatted(keepAlive.toMillis(), LONGEST.toHours()));
        }
        return keepAlive.toMillis();
    }

    static CleaveException missing(String id) {
        return new CleaveException(
                ErrorCode.SEARCH_CONTEXT_MISSING, "No search context found for id [%s]".formatted(id));
    }

    /** Holds a view for a scroll or a point in time, and returns the hold's id. */
    String open(View view, long millis) {
        if (open.incrementAndGet() > MAX_OPEN) {
            open.decrementAndGet();
            throw new CleaveException(
                    ErrorCode.ES_REJECTED_EXECUTION,
                    "Trying to create too many scroll and point in time contexts. Must be less than or equal to: [%d] on a node."
                            .formatted(MAX_OPEN));
        }
        String id = UUID.randomUUID().toString();
        view.retain();
        holds.put(id, new Hold(view, after(millis), true));
        return id;
    }

    /** Holds a view for a fetch that may follow. All searches of the view share the hold, so none has to end it. */
    String linger(View view, long millis) {
        holds.compute(view.id(), (_, hold) -> {
            if (hold == null) {
                view.retain();
            }
            return new Hold(view, hold == null ? after(millis) : hold.expiry.orLater(after(millis)), false);
        });
        return view.id();
    }

    /** The held view, which the caller must release. The hold lasts at least this much longer. */
    View use(String id, long millis) {
        Hold used = holds.computeIfPresent(id, (_, hold) -> {
            hold.view.retain();
            return new Hold(hold.view, hold.expiry.orLater(after(millis)), hold.counted);
        });
        if (used == null) {
            throw missing(id);
        }
        return used.view;
    }

    /** Ends a hold that {@link #open} made, and says whether it was still there. */
    boolean release(String id) {
        return release(id, Hold::counted);
    }

    private boolean release(String id, Predicate<Hold> when) {
        Hold hold = holds.get(id);
        while (hold != null && when.test(hold)) {
            if (holds.remove(id, hold)) {
                open.addAndGet(hold.counted ? -1 : 0);
                hold.view.release();
                return true;
            }
            hold = holds.get(id);
        }
        return false;
    }

    private static Deadline after(long millis) {
        return Deadline.after(Duration.ofMillis(millis));
    }

    @Override
    public void close() {
        sweeper.close();
        holds.keySet().forEach(id -> release(id, _ -> true));
    }
}
