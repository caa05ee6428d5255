package io.cleave.control.state;

import io.cleave.control.operation.Operation;
import io.cleave.control.operation.Task;
import io.cleave.model.topology.TopologyChange;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one transaction writes, and the state after it.
 *
 * @param change null if only operations changed
 */
public record Commit(
        ClusterState state,
        @Nullable TopologyChange change,
        List<Operation> operations,
        List<Task> tasks,
        List<String> forgottenOperationIds) {
    public boolean isEmpty() {
        return change == null && operations.isEmpty() && tasks.isEmpty() && forgottenOperationIds.isEmpty();
    }
}
