package io.cleave.control.rebalance;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.cleave.control.membership.Membership;
import io.cleave.control.operation.Operation;
import io.cleave.control.state.ClusterState;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An operation as the API shows it. */
@JsonInclude(JsonInclude.Include.NON_NULL)
record OperationView(
        String id,
        String kind,
        String state,
        @Nullable String reason,
        @Nullable String requester,
        @Nullable String request,
        Instant submitted,
        @Nullable Instant ended,
        int percent,
        long bytesToSend,
        List<TaskView> tasks) {

    /** {@code withContent} is whether the reader may see the documents and mappings of any collection. */
    static OperationView of(Operation operation, ClusterState state, Membership membership, boolean withContent) {
        List<TaskView> tasks = state.operations().tasks(operation.id()).stream()
                .map(task -> TaskView.of(task, state.topology(), membership, withContent))
                .sorted(Comparator.comparing(TaskView::collection))
                .toList();
        return new OperationView(
                operation.id(),
                operation.kind(),
                state.operations().state(operation.id()).label(),
                operation.reason(),
                operation.requester(),
                operation.request(),
                operation.submitted(),
                operation.ended(),
                (int) tasks.stream().mapToInt(TaskView::percent).average().orElse(100),
                tasks.stream().mapToLong(TaskView::bytesToSend).sum(),
                tasks);
    }

    /** One line: the first failure, or else the state. */
    String summary() {
        return tasks.stream()
                .flatMap(task -> Stream.ofNullable(task.error()))
                .findFirst()
                .orElse("operation [%s] is %s".formatted(id, state));
    }
}
