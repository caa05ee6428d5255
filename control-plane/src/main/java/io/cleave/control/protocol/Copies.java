package io.cleave.control.protocol;

import io.cleave.control.decision.Planning;
import io.cleave.control.leader.ActiveLeader;
import io.cleave.control.operation.Goal;
import io.cleave.control.operation.Operations;
import io.cleave.control.placement.ServingCopy;
import io.cleave.control.state.Draft;
import io.cleave.model.control.CopyRequest;
import io.cleave.model.error.CleaveException;
import java.util.List;

/** Makes the serving copies that nodes ask for, each as an operation like any other. */
final class Copies {
    private Copies() {}

    /** Whether the copy is published within a short wait. It throws why the operation failed. */
    static boolean make(ActiveLeader leader, CopyRequest request) {
        if (leader.published().state().operations().find(request.id()) == null) {
            leader.decide(draft -> submit(draft, leader, request));
        }
        Operations operations =
                leader.awaitEnd(request.id(), CopyRequest.WAIT).state().operations();
        operations.failure(request.id()).ifPresent(failed -> {
            throw new CleaveException(failed.code(), failed.reason());
        });
        return operations.get(request.id()).ended() != null;
    }

    private static String submit(Draft draft, ActiveLeader leader, CopyRequest request) {
        if (draft.operations().find(request.id()) == null) {
            draft.operations().requireRoom();
            ServingCopy copy = new ServingCopy(
                    request.id(),
                    request.name(),
                    request.shards(),
                    request.replicas(),
                    List.of(),
                    request.adjustments());
            Planning planning = new Planning(draft, leader.membership());
            planning.add(draft.topology().collection(request.sourceId()), new Goal.Copy(copy, false, null));
            planning.submit(request.id(), request.kind(), null);
            draft.attribute(
                    request.id(),
                    request.requester(),
                    "dest_collection=%s&num_shards=%d".formatted(request.name(), request.shards()));
        }
        return request.id();
    }
}
