package io.cleave.control.decision;

import io.cleave.control.operation.Goal;
import io.cleave.control.operation.Progress;
import io.cleave.control.operation.Task;
import io.cleave.control.state.Draft;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.lifecycle.Chore;
import io.cleave.model.topology.Entries;
import java.util.Optional;
import java.util.stream.Stream;

/** Publishes a task's chore, and ends the task once a data node has recorded the outcome. */
final class ChoreRunner {
    private ChoreRunner() {}

    static Progress advance(Draft draft, Task task) {
        Goal.Delegate goal = (Goal.Delegate) task.goal();
        Chore chore = new Chore(task.collectionId(), task.operationId(), goal.kind(), goal.argument());
        Optional<String> failure = chore.outcomeIn(draft.topology());
        if (failure.isEmpty()) {
            draft.putEntry(Chore.ENTRY_PREFIX + task.collectionId(), chore.toEntry());
            return new Progress.Delegated();
        }
        withdraw(draft, task.collectionId());
        return failure.get().isEmpty()
                ? new Progress.Completed()
                : new Progress.Failed(ErrorCode.ILLEGAL_ARGUMENT, failure.get());
    }

    static void withdraw(Draft draft, String collectionId) {
        draft.removeEntry(Chore.ENTRY_PREFIX + collectionId);
        draft.removeEntry(Chore.OUTCOME_PREFIX + collectionId);
    }

    /** Removes what a deleted collection, or a node that finished after a cancellation, has left. */
    static void sweep(Draft draft) {
        Stream.of(Chore.ENTRY_PREFIX, Chore.OUTCOME_PREFIX)
                .flatMap(prefix -> Entries.under(draft.topology(), prefix).keySet().stream())
                .filter(id -> draft.operations().queue(id).isEmpty())
                .toList()
                .forEach(id -> withdraw(draft, id));
    }
}
