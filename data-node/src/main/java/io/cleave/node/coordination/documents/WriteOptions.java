package io.cleave.node.coordination.documents;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.node.coordination.catalog.ActiveCopies;
import io.cleave.node.storage.document.Visibility;

/** What a request asks of all of its writes. */
public record WriteOptions(Visibility visibility, ActiveCopies copies, Deadline deadline) {

    /** For a part that others follow, and that therefore refreshes where it would wait for a refresh. */
    WriteOptions withoutWaiting() {
        return visibility == Visibility.AWAIT_REFRESH ? new WriteOptions(Visibility.REFRESH, copies, deadline) : this;
    }
}
