package io.cleave.node.coordination.search;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** How quickly each node has answered this one's searches lately, and how many it has yet to answer. Any thread may call it. */
final class NodeSpeeds {
    /** A copy is passed over if its node takes this many times as long as another copy's, and longer by this much. */
    private static final int SLOWER = 3;

    private static final long NOTICEABLE_NANOS = Duration.ofMillis(5).toNanos();

    /** A node that is passed over still gets one search this often, to show whether it has recovered. */
    private static final long PROBE_NANOS = Duration.ofSeconds(1).toNanos();

    private static final double WEIGHT_OF_LATEST = 0.2;

    private static final class Speed {
        final AtomicInteger unanswered = new AtomicInteger();
        final AtomicLong usualNanos = new AtomicLong();
        volatile long askedAt = System.nanoTime();
        volatile long silentSince;

        /** A node that has stopped answering is as slow as its silence is long. */
        long nanos(long now) {
            return unanswered.get() == 0 ? usualNanos.get() : Math.max(usualNanos.get(), now - silentSince);
        }
    }

    private final Map<String, Speed> speeds = new ConcurrentHashMap<>();

    private Speed of(String node) {
        Speed known = speeds.get(node);
        return known != null ? known : speeds.computeIfAbsent(node, _ -> new Speed());
    }

    int unanswered(String node) {
        return of(node).unanswered.get();
    }

    /** Returns what to run when the node has answered. */
    Runnable asked(String node) {
        Speed speed = of(node);
        long start = System.nanoTime();
        // After a pause, the old figure says little.
        double weight = start - speed.askedAt >= PROBE_NANOS ? 1 : WEIGHT_OF_LATEST;
        speed.askedAt = start;
        if (speed.unanswered.get() == 0) {
            speed.silentSince = start;
        }
        speed.unanswered.incrementAndGet();
        return () -> {
            long now = System.nanoTime();
            speed.usualNanos.updateAndGet(usual -> usual + (long) (weight * (double) (now - start - usual)));
            speed.silentSince = now;
            speed.unanswered.decrementAndGet();
        };
    }

    /** Those of a shard's nodes that are not much slower than the quickest; the list itself if that is all of them. */
    List<String> quickOf(List<String> nodes) {
        long now = System.nanoTime();
        long quickest = Long.MAX_VALUE;
        long slowest = 0;
        for (String node : nodes) {
            long nanos = of(node).nanos(now);
            quickest = Math.min(quickest, nanos);
            slowest = Math.max(slowest, nanos);
        }
        if (slowest <= NOTICEABLE_NANOS) {
            return nodes;
        }
        long bound = SLOWER * quickest + NOTICEABLE_NANOS;
        List<String> quick = nodes.stream()
                .filter(node -> of(node).nanos(now) <= bound || isDueAProbe(of(node), now))
                .toList();
        // Another thread may have changed the figures meanwhile.
        return quick.isEmpty() ? nodes : quick;
    }

    private static boolean isDueAProbe(Speed speed, long now) {
        return speed.unanswered.get() == 0 && now - speed.askedAt >= PROBE_NANOS;
    }
}
