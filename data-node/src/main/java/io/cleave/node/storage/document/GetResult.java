package io.cleave.node.storage.document;

import io.cleave.model.error.CleaveException;
import org.jspecify.annotations.Nullable;

/** What became of one get. With neither a document nor a failure, there is no such document. */
public record GetResult(@Nullable Found found, @Nullable CleaveException failure) {
    public static GetResult failed(CleaveException failure) {
        return new GetResult(null, failure);
    }

    public @Nullable Found orThrow() {
        if (failure != null) {
            throw failure;
        }
        return found;
    }
}
