package io.cleave.node.storage.index;

import java.io.IOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.store.AlreadyClosedException;
import org.jspecify.annotations.Nullable;

/** Holds the buffers of all of a node's index writers to one limit, by having the largest flushed. */
final class IndexingBuffers {
    private final long limit;
    private final Map<IndexWriter, Long> sizes = new HashMap<>();
    private long total;

    IndexingBuffers(long limit) {
        this.limit = limit;
    }

    /** Notes the writer's size, and flushes on this thread while the node holds too much. */
    void limit(IndexWriter grown) throws IOException {
        note(grown);
        for (IndexWriter largest; (largest = largestOverLimit()) != null; ) {
            try {
                if (!largest.flushNextBuffer()) {
                    // Another thread is flushing it.
                    return;
                }
            } catch (IOException | RuntimeException failure) {
                // That closes the writer, so another core learns of it at its next refresh.
                if (largest.equals(grown)) {
                    throw new IOException("cannot flush", failure);
                }
                forget(largest);
                continue;
            }
            note(largest);
        }
    }

    void note(IndexWriter writer) {
        try {
            resize(writer, writer.ramBytesUsed());
        } catch (AlreadyClosedException _) {
            forget(writer);
        }
    }

    void forget(IndexWriter writer) {
        resize(writer, 0);
    }

    private synchronized void resize(IndexWriter writer, long bytes) {
        Long before = bytes == 0 ? sizes.remove(writer) : sizes.put(writer, bytes);
        total += bytes - (before == null ? 0 : before);
    }

    private synchronized @Nullable IndexWriter largestOverLimit() {
        return total <= limit
                ? null
                : Collections.max(sizes.entrySet(), Map.Entry.comparingByValue())
                        .getKey();
    }
}
