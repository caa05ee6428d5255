package io.cleave.control.decision;

import io.cleave.control.operation.Goal;
import io.cleave.control.operation.Operation;
import io.cleave.control.operation.Progress;
import io.cleave.control.operation.Task;
import io.cleave.control.reconcile.ReshardStep;
import io.cleave.control.state.Draft;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.util.List;

/** Stops what can be stopped of an operation. A reshard past its cut-over only rolls forward. */
public final class Cancellation {
    private Cancellation() {}

    /** Cancelling twice is harmless. */
    public static Operation cancel(Draft draft, String id) {
        Operation operation = draft.operations().get(id);
        for (Task task : List.copyOf(draft.operations().tasks(id))) {
            if (stop(draft, task)) {
                draft.put(task.at(new Progress.Cancelled()));
            }
        }
        if (draft.operations().tasks(id).stream().noneMatch(task -> task.progress() instanceof Progress.Cancelled)) {
            throw new CleaveException(
                    ErrorCode.CONCURRENT_EDIT,
                    "operation [%s] cannot be cancelled: it has %s"
                            .formatted(
                                    id,
                                    operation.ended() == null
                                            ? "cut over"
                                            : draft.operations().state(id).label()));
        }
        return operation;
    }

    private static boolean stop(Draft draft, Task task) {
        return switch (task.progress()) {
            case Progress.Queued _ -> true;
            case Progress.Resharding(ReshardStep step) -> {
                if (step == ReshardStep.BUILD) {
                    draft.put(draft.topology().collection(task.collectionId()).withoutTargets());
                }
                yield step == ReshardStep.BUILD;
            }
            case Progress.Moving moving -> {
                MoveRunner.abandon(draft, task.collectionId(), moving.active());
                yield true;
            }
            case Progress.Delegated _ -> {
                ChoreRunner.withdraw(draft, task.collectionId());
                yield true;
            }
            case Progress.Staging _ -> {
                Editor.delete(draft, ((Goal.Copy) task.goal()).copy().id());
                yield true;
            }
            case Progress.Completed _, Progress.Failed _, Progress.Cancelled _ -> false;
        };
    }
}
