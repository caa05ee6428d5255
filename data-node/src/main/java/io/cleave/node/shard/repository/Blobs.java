package io.cleave.node.shard.repository;

import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Named byte strings. A name has slashes between its parts. Each change is atomic, and durable when it returns. */
interface Blobs {
    /**
     * A blob as a listing shows it.
     *
     * @param modified on the store's own clock
     * @param tag what the store says of its content, if it says anything
     */
    record Listed(String name, Instant modified, @Nullable String tag) {}

    void put(String name, byte[] content) throws IOException;

    Optional<byte[]> get(String name) throws IOException;

    /** Whether the listing alone shows that the blob has this content. If not, it may still have it. */
    default boolean vouchesFor(Listed blob, byte[] content) {
        return false;
    }

    /** Every blob under a folder, at any depth. */
    List<Listed> list(String folder) throws IOException;

    /** A blob that is not there is no error. */
    void delete(String name) throws IOException;
}
