package io.cleave.control.operation;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.cleave.control.placement.Move;
import io.cleave.control.reconcile.ReshardStep;
import io.cleave.model.error.ErrorCode;
import java.util.List;

/** How far a task has come. It is stored in the transaction that stores the topology it leads to. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "progress")
public sealed interface Progress {
    record Queued() implements Progress {}

    record Resharding(ReshardStep step) implements Progress {}

    /** Of {@code total} moves, those in neither list have ended. */
    record Moving(List<Move> waiting, List<Move> active, int total) implements Progress {}

    /** The serving copy that the goal names is being made. */
    record Staging() implements Progress {}

    /** A data node does the chore that the goal names. */
    record Delegated() implements Progress {}

    record Completed() implements Progress {}

    record Failed(ErrorCode code, String reason) implements Progress {}

    record Cancelled() implements Progress {}

    default State state() {
        return switch (this) {
            case Queued _ -> State.SUBMITTED;
            case Resharding _, Moving _, Staging _, Delegated _ -> State.RUNNING;
            case Completed _ -> State.COMPLETED;
            case Failed _ -> State.FAILED;
            case Cancelled _ -> State.CANCELLED;
        };
    }
}
