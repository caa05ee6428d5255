package io.cleave.node.coordination.search;

import io.cleave.engine.search.segment.View;
import java.time.Duration;

/**
 * Gives a search the node's other processors while nothing else wants them. One thread does the least work in all, since
 * its cores share thresholds and buckets, so a busy node never slices.
 */
final class Slicing {
    private static final int PROCESSORS = Runtime.getRuntime().availableProcessors();
    /** Fewer are searched in about the time that it takes to hand them over. */
    private static final int DOCUMENTS_PER_SLICE = 50_000;

    private static final long LULL_NANOS = Duration.ofMillis(10).toNanos();

    private volatile long lastEnd = System.nanoTime();

    /** A search has ended on this node. */
    void ended() {
        lastEnd = System.nanoTime();
    }

    /** How many threads should share the cores of a view, while this many searches run in all. */
    int slices(View view, int running) {
        if (running > 1 || System.nanoTime() - lastEnd < LULL_NANOS) {
            return 1;
        }
        return Math.clamp(
                view.maxDoc() / DOCUMENTS_PER_SLICE,
                1,
                Math.min(PROCESSORS, view.cores().size()));
    }
}
