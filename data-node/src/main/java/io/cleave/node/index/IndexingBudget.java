package io.cleave.node.index;

import io.cleave.model.topology.RateLimit;
import io.cleave.node.cluster.Throttle;
import io.cleave.node.cluster.Topologies;
import java.io.IOException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.lucene.util.IOSupplier;
import org.springframework.stereotype.Component;

/** The processors and the heap that all of a node's primaries share. */
@Component
public final class IndexingBudget {
    private static final int PROCESSORS = Runtime.getRuntime().availableProcessors();

    private final Semaphore settlers = new Semaphore(Math.max(1, PROCESSORS / 4), true);
    private final Semaphore builders = new Semaphore(Math.max(4, PROCESSORS), true);
    // Each thread that indexes at one moment fills a segment of its own, so more than can run only make more segments.
    private final Semaphore processors = new Semaphore(PROCESSORS, true);
    private final long maxUnrefreshedBytes = Runtime.getRuntime().maxMemory() / 16;
    private final AtomicLong unrefreshedBytes = new AtomicLong();
    private final Throttle settlingRate;

    public IndexingBudget(Topologies topologies) {
        settlingRate = new Throttle(topologies, RateLimit.SETTLING);
    }

    Throttle settlingRate() {
        return settlingRate;
    }

    public <T> T onProcessor(IOSupplier<T> work) throws IOException {
        return inTurn(processors, work);
    }

    /** Lets few cores settle at once, which bounds both the processors and the extra disk that settling takes. */
    public <T> T onSettlingTurn(IOSupplier<T> work) throws IOException {
        return inTurn(settlers, work);
    }

    /** Lets few cores be built at once: each holds its sources' segments open while it is. */
    public <T> T onBuildingTurn(IOSupplier<T> work) throws IOException {
        return inTurn(builders, work);
    }

    private static <T> T inTurn(Semaphore turns, IOSupplier<T> work) throws IOException {
        turns.acquireUninterruptibly();
        try {
            return work.get();
        } finally {
            turns.release();
        }
    }

    /** Whether the writes that wait for a refresh take too much of the heap. */
    public boolean isOverdrawn() {
        return unrefreshedBytes.get() > maxUnrefreshedBytes;
    }

    void adjust(long bytes) {
        unrefreshedBytes.addAndGet(bytes);
    }
}
