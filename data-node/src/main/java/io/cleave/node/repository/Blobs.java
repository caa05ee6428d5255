package io.cleave.node.repository;

import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Named byte strings. A name has slashes between its parts. Each change is atomic, and durable when it returns. */
interface Blobs {
    /** {@code modified} is on the store's own clock. */
    record Listed(String name, Instant modified) {}

    void put(String name, byte[] content) throws IOException;

    Optional<byte[]> get(String name) throws IOException;

    /** Every blob under a folder, at any depth. */
    List<Listed> list(String folder) throws IOException;

    /** A blob that is not there is no error. */
    void delete(String name) throws IOException;
}
