package io.cleave.node.storage.index;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** The first documents that a remap has refused. Any thread may call it. */
public final class Misfits {
    private static final int NAMED = 10;

    private final List<String> reasons = new CopyOnWriteArrayList<>();

    /** Throws a failure that is no misfit. */
    public void note(CleaveException failure) {
        if (!Remapper.isMisfit(failure)) {
            throw failure;
        }
        if (!areEnough()) {
            reasons.add(failure.reason());
        }
    }

    public boolean areEnough() {
        return reasons.size() >= NAMED;
    }

    public List<String> reasons() {
        return List.copyOf(reasons);
    }

    public void requireNone() {
        if (!reasons.isEmpty()) {
            throw new CleaveException(ErrorCode.DOCUMENT_PARSING, String.join("; ", reasons));
        }
    }
}
