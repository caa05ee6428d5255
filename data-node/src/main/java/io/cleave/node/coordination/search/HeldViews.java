package io.cleave.node.coordination.search;

import io.cleave.engine.search.segment.View;
import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.json.Options;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** Keeps views open on this node until their time runs out. */
@Component
final class HeldViews implements AutoCloseable {
    private static final int HOLD_BYTES = 512;
    static final Duration LONGEST = Duration.ofHours(24);

    /** The cursor is null for a view that only lingers. */
    private record Hold(
            View view, Deadline expiry, @Nullable Cursor cursor) {}

    /** The holds that one request has opened. They count as one, until the last has ended. */
    private record Cursor(CursorQuota.Share share, AtomicInteger open) {}

    private final Map<String, Hold> holds = new ConcurrentHashMap<>();
    private final CursorQuota quota;
    private final ScheduledExecutorService sweeper = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().name("search-holds").daemon().factory());

    HeldViews(CursorQuota quota) {
        this.quota = quota;
        everySecond(() -> holds.keySet().forEach(id -> release(id, hold -> hold.expiry.hasPassed())));
    }

    void everySecond(Runnable task) {
        var _ = sweeper.scheduleWithFixedDelay(
                () -> {
                    try {
                        task.run();
                    } catch (RuntimeException failure) {
                        LoggerFactory.getLogger(HeldViews.class)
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

    /** Holds all the views for a scroll or a point in time, or none, and returns the id of each hold. */
    List<String> open(List<View> views, long millis) {
        // Views that are held already pin nothing more.
        Set<View> held = holds.values().stream()
                .filter(hold -> hold.cursor != null)
                .map(Hold::view)
                .collect(Collectors.toSet());
        long bytes = views.stream()
                .mapToLong(view -> HOLD_BYTES + (held.contains(view) ? 0 : view.pinnedBytes()))
                .sum();
        Cursor cursor = new Cursor(quota.forReaders(bytes), new AtomicInteger(views.size()));
        List<String> ids = new ArrayList<>(views.size());
        for (View view : views) {
            ids.add(UUID.randomUUID().toString());
            view.retain();
            holds.put(ids.getLast(), new Hold(view, after(millis), cursor));
        }
        return ids;
    }

    /** Holds a view for a fetch that may follow. All searches of the view share the hold, so none has to end it. */
    String linger(View view, long millis) {
        holds.compute(view.id(), (_, hold) -> {
            if (hold == null) {
                view.retain();
            }
            return new Hold(view, hold == null ? after(millis) : hold.expiry.orLater(after(millis)), null);
        });
        return view.id();
    }

    /** The held view, which the caller must release. The hold lasts at least this much longer. */
    View use(String id, long millis) {
        Hold used = holds.computeIfPresent(id, (_, hold) -> {
            hold.view.retain();
            return new Hold(hold.view, hold.expiry.orLater(after(millis)), hold.cursor);
        });
        if (used == null) {
            throw missing(id);
        }
        return used.view;
    }

    /** Ends a hold that {@link #open} made, and says whether it was still there. */
    boolean release(String id) {
        return release(id, hold -> hold.cursor != null);
    }

    private boolean release(String id, Predicate<Hold> when) {
        Hold hold = holds.get(id);
        while (hold != null && when.test(hold)) {
            if (holds.remove(id, hold)) {
                if (hold.cursor != null && hold.cursor.open.decrementAndGet() == 0) {
                    hold.cursor.share.close();
                }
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
