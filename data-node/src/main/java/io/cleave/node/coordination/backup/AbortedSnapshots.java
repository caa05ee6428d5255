package io.cleave.node.coordination.backup;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.util.LinkedHashSet;
import org.springframework.stereotype.Component;

/** The snapshots for which this node is to do no more. It remembers them, since an order to save can arrive after the abort. */
@Component
final class AbortedSnapshots {
    private static final int MOST_REMEMBERED = 1000;

    private final LinkedHashSet<String> ids = new LinkedHashSet<>();

    synchronized void add(String snapshotId) {
        if (ids.add(snapshotId) && ids.size() > MOST_REMEMBERED) {
            ids.removeFirst();
        }
    }

    synchronized void check(String snapshotId) {
        if (ids.contains(snapshotId)) {
            throw new CleaveException(ErrorCode.SNAPSHOT, "the snapshot was aborted");
        }
    }
}
