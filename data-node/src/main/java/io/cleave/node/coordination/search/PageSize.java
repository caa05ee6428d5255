package io.cleave.node.coordination.search;

import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.model.error.CleaveException;
import io.cleave.node.cluster.concurrent.Backoff;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;

/** How many documents of unknown size to read at once. It starts small, grows while they are, and halves on a refusal. */
final class PageSize {
    /** What a page, and a batch of a task, should weigh at most. */
    static final int TARGET_BYTES = 4 << 20;

    private static final int FIRST = 4;
    private static final int GROWTH = 8;

    private final int most;
    private final Backoff backoff = new Backoff();
    private int size;
    private boolean refused;
    private final AtomicInteger retries = new AtomicInteger();

    PageSize(int most) {
        this.most = most;
        size = Math.min(FIRST, most);
    }

    /** Reads a page of the present size, or a smaller one if there is no memory for that. The caller charges what it keeps. */
    <T> T read(IntFunction<T> reader) {
        while (true) {
            try {
                T page = MemoryAccount.temporarily(() -> reader.apply(size));
                backoff.succeeded();
                return page;
            } catch (CleaveException failure) {
                if (!Backoff.isForLackOfMemory(failure) || (size == 1 && !backoff.pauseAfter(failure))) {
                    throw failure;
                }
                size = Math.ceilDiv(size, 2);
                refused = true;
                retries.incrementAndGet();
            }
        }
    }

    /** Takes the next documents to be like the largest of the last page. */
    void adaptTo(int largestBytes) {
        size = Math.clamp(TARGET_BYTES / largestBytes, 1, Math.min(most, refused ? size : size * GROWTH));
        refused = false;
    }

    int retries() {
        return retries.get();
    }
}
