package io.cleave.control.rebalance;

import io.cleave.control.leader.Leader;
import io.cleave.control.leader.Published;
import io.cleave.control.leader.Tenure;
import io.cleave.control.membership.Membership;
import io.cleave.control.operation.Operation;
import io.cleave.control.operation.Progress;
import io.cleave.control.operation.Task;
import io.cleave.control.placement.Refusal;
import io.cleave.control.state.ClusterState;
import io.cleave.control.state.Draft;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;

/** Stores an operation, and waits for it unless the caller asked not to. */
@Component
final class Submissions {
    private static final Pattern ID = Pattern.compile("[\\w.:@-]{1,128}");
    private static final int MAX_UNFINISHED = 10_000;
    /** How long a waiting call bears with a control plane that has lost its database. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private static final Duration POLL = Duration.ofMillis(250);

    private final Leader leader;

    Submissions(Leader leader) {
        this.leader = leader;
    }

    Answer submit(Requests.Request request, Parameters parameters) {
        Optional<String> async = parameters.optional("async");
        parameters.requireNoMore();
        String id = async.orElseGet(() -> UUID.randomUUID().toString());
        if (!ID.matcher(id).matches()) {
            throw Refusal.of("[async] must be 1 to 128 letters, digits or any of _ . : @ -");
        }
        Tenure tenure = leader.tenure();
        tenure.decide(draft -> store(draft, tenure.membership(), id, request));
        return async.isPresent() ? Answer.of("requestid", id).and("operation", view(tenure, id)) : await(id);
    }

    private static String store(Draft draft, Membership membership, String id, Requests.Request request) {
        if (draft.operations().find(id) != null) {
            return id;
        }
        if (draft.operations().unfinished() >= MAX_UNFINISHED) {
            throw new CleaveException(
                    ErrorCode.ES_REJECTED_EXECUTION, "%d operations are waiting already".formatted(MAX_UNFINISHED));
        }
        List<Task> tasks = new ArrayList<>();
        request.goals()
                .apply(draft.survey(membership))
                .forEach((collectionId, goal) ->
                        tasks.add(Task.queued(id, draft.topology().collection(collectionId), goal)));
        draft.submit(id, request.kind(), null, tasks);
        return id;
    }

    private Answer await(String id) {
        long lastLed = System.nanoTime();
        while (System.nanoTime() - lastLed < PATIENCE.toNanos() && leader.isRunning()) {
            Tenure tenure = leader.current().orElse(null);
            if (tenure == null) {
                LockSupport.parkNanos(POLL.toNanos());
                continue;
            }
            Published published = tenure.published();
            if (find(published.state(), id).ended() != null) {
                return outcome(tenure, id);
            }
            published.awaitNext(PATIENCE);
            lastLed = System.nanoTime();
        }
        throw new CleaveException(
                ErrorCode.CONTROL_PLANE_UNAVAILABLE,
                "this control plane no longer leads; the operation is stored and goes on: ask for REQUESTSTATUS with requestid="
                        + id);
    }

    private static Answer outcome(Tenure tenure, String id) {
        OperationView view = view(tenure, id);
        int status = tenure.published().state().operations().tasks(id).stream()
                .mapToInt(task -> switch (task.progress()) {
                    case Progress.Failed failed -> failed.code().status();
                    case Progress.Cancelled _ -> HttpStatus.CONFLICT.value();
                    default -> HttpStatus.OK.value();
                })
                .max()
                .orElse(HttpStatus.OK.value());
        return status == HttpStatus.OK.value()
                ? Answer.of("operation", view)
                : Answer.error(status, view.summary()).and("operation", view);
    }

    private static OperationView view(Tenure tenure, String id) {
        ClusterState state = tenure.published().state();
        return OperationView.of(find(state, id), state, tenure.membership());
    }

    private static Operation find(ClusterState state, String id) {
        Operation operation = state.operations().find(id);
        if (operation == null) {
            throw new CleaveException(ErrorCode.RESOURCE_NOT_FOUND, "there is no operation [%s]".formatted(id));
        }
        return operation;
    }
}
