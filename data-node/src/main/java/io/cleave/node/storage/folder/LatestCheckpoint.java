package io.cleave.node.storage.folder;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.io.Closeable;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.lucene.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** The checkpoint that a core searches and ships. One thread at a time replaces it, and any may take it without a lock. */
public final class LatestCheckpoint implements Closeable {
    private final AtomicReference<@Nullable Checkpoint> latest = new AtomicReference<>();

    /** The checkpoint, for its numbers alone: its reader may close at any moment. */
    public @Nullable Checkpoint peek() {
        return latest.get();
    }

    /** The checkpoint's sequence, or -1 while there is none. */
    public long sequence() {
        Checkpoint checkpoint = peek();
        return checkpoint == null ? -1 : checkpoint.sequence();
    }

    /** The checkpoint, which the caller must close. */
    public Checkpoint acquire() {
        for (Checkpoint checkpoint = peek(); checkpoint != null; checkpoint = peek()) {
            if (checkpoint.reader().tryIncRef()) {
                return checkpoint;
            }
        }
        throw new CleaveException(ErrorCode.UNAVAILABLE_SHARDS, "the core has no checkpoint open");
    }

    /** Throws if one of the checkpoint's files is damaged. */
    public void verify() throws IOException {
        try (Checkpoint checkpoint = acquire()) {
            Checkpoint.verify(checkpoint.reader());
        }
    }

    /** Takes over the caller's reference. */
    public void replace(Checkpoint next) throws IOException {
        IOUtils.close(latest.getAndSet(next));
    }

    @Override
    public void close() throws IOException {
        IOUtils.close(latest.getAndSet(null));
    }
}
