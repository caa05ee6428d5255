package io.cleave.node.documentapi;

import io.cleave.node.catalog.ActiveCopies;
import io.cleave.node.cluster.Rerouting;
import io.cleave.node.concurrent.Deadline;
import io.cleave.node.document.Documents.Visibility;
import io.cleave.node.http.Errors;
import io.cleave.node.http.Request;

/** What a request asks of all of its writes. */
public record WriteOptions(Visibility visibility, ActiveCopies copies, Deadline deadline) {
    static WriteOptions of(Request request) {
        String refresh = request.string("refresh", "false");
        Visibility visibility = switch (refresh) {
            case "false" -> Visibility.LATER;
            case "", "true" -> Visibility.REFRESH;
            case "wait_for" -> Visibility.AWAIT_REFRESH;
            default -> throw Errors.illegalArgument("Unknown value for refresh: [%s].".formatted(refresh));
        };
        return new WriteOptions(visibility, ActiveCopies.of(request, 1), request.deadline(Rerouting.PATIENCE));
    }

    /** For a part that others follow, and that therefore refreshes where it would wait for a refresh. */
    WriteOptions withoutWaiting() {
        return visibility == Visibility.AWAIT_REFRESH ? new WriteOptions(Visibility.REFRESH, copies, deadline) : this;
    }
}
