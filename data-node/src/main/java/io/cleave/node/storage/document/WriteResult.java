package io.cleave.node.storage.document;

import io.cleave.engine.schema.format.Stamp;
import io.cleave.model.error.CleaveException;

/** What became of one write. */
public sealed interface WriteResult {
    /**
     * The write is on the disk of every in-sync copy.
     *
     * @param existed whether the document was there before: updated and not created, or deleted and not missing
     * @param copies how many copies hold the write
     */
    record Applied(String id, Stamp stamp, boolean existed, int copies) implements WriteResult {}

    record Failed(String id, CleaveException failure) implements WriteResult {}
}
