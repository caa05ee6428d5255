package io.cleave.control.rebalance;

import io.cleave.control.decision.Cancellation;
import io.cleave.control.decision.DocumentFloor;
import io.cleave.control.decision.NodeRoster;
import io.cleave.control.decision.Planning;
import io.cleave.control.decision.Replacements;
import io.cleave.control.decision.Upgrades;
import io.cleave.control.leader.ActiveLeader;
import io.cleave.control.leader.Leader;
import io.cleave.control.leader.Published;
import io.cleave.control.operation.Goal;
import io.cleave.control.operation.Progress;
import io.cleave.control.placement.Refusal;
import io.cleave.control.state.ClusterState;
import io.cleave.control.state.Draft;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;

/** The actions that change something. An operation is stored, and waited for unless the caller asked not to. */
@Component
final class Submissions {
    private static final Pattern ID = Pattern.compile("[\\w.:@-]{1,128}");
    private static final int MAX_REASON = 500;

    /** How long a waiting call bears with a control plane that has lost its database. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private static final Duration POLL = Duration.ofMillis(250);

    private final Leader leader;

    Submissions(Leader leader) {
        this.leader = leader;
    }

    Answer submit(Requests.Request request, Parameters parameters, String requester) {
        String reason = reason(parameters);
        Optional<String> async = parameters.optional("async");
        boolean dryRun = parameters.flag("dry_run");
        parameters.requireNoMore();
        if (dryRun) {
            return preview(request);
        }
        ActiveLeader activeLeader = leader.activeLeader();
        return run(activeLeader, parameters, async, requester, (draft, id) -> {
            draft.operations().requireRoom();
            Planning planning = new Planning(draft, activeLeader.membership());
            request.tasks().accept(planning);
            planning.submit(id, request.kind(), reason);
        });
    }

    Answer rollBack(Parameters parameters, String requester) {
        String name = parameters.required("collection");
        String reason = reason(parameters);
        Optional<String> async = parameters.optional("async");
        parameters.requireNoMore();
        return run(
                leader.activeLeader(),
                parameters,
                async,
                requester,
                (draft, id) -> Replacements.rollBack(draft, Names.collection(draft.topology(), name), id, reason));
    }

    private static @Nullable String reason(Parameters parameters) {
        String reason = parameters.optional("reason").orElse(null);
        if (reason != null && reason.length() > MAX_REASON) {
            throw Refusal.of("[reason] may have at most %d characters".formatted(MAX_REASON));
        }
        return reason;
    }

    /** Has the operation stored under its id, unless one with that id is. */
    private Answer run(
            ActiveLeader activeLeader,
            Parameters parameters,
            Optional<String> async,
            String requester,
            BiConsumer<Draft, String> store) {
        String id = async.orElseGet(() -> UUID.randomUUID().toString());
        if (!ID.matcher(id).matches()) {
            throw Refusal.of("[async] must be 1 to 128 letters, digits or any of _ . : @ -");
        }
        activeLeader.decide(draft -> {
            if (draft.operations().find(id) == null) {
                store.accept(draft, id);
                draft.attribute(id, requester, parameters.toString());
            }
            return id;
        });
        return async.isPresent() ? Answer.of("requestid", id).and("operation", view(activeLeader, id)) : await(id);
    }

    Answer finalizeUpgrade(Parameters parameters) {
        parameters.requireNoMore();
        ActiveLeader activeLeader = leader.activeLeader();
        int level = activeLeader.decide(Upgrades::finish);
        activeLeader.spread().await(activeLeader.published().topology());
        return Answer.of("level", level);
    }

    Answer cancel(Parameters parameters) {
        String id = parameters.required("requestid");
        parameters.requireNoMore();
        ActiveLeader activeLeader = leader.activeLeader();
        activeLeader.decide(draft -> Cancellation.cancel(draft, id));
        return Answer.of("operation", view(activeLeader, id));
    }

    Answer onNode(Parameters parameters, BiConsumer<NodeRoster, String> change) {
        String given = parameters.required("node");
        parameters.requireNoMore();
        ActiveLeader activeLeader = leader.activeLeader();
        return Answer.of("node", activeLeader.decide(draft -> {
            String node = Names.node(draft.topology(), given);
            change.accept(new NodeRoster(draft, activeLeader.membership()), node);
            return node;
        }));
    }

    /** Plans on a draft that is never committed, and on the caller's thread. */
    private Answer preview(Requests.Request request) {
        ActiveLeader activeLeader = leader.activeLeader();
        Planning planning =
                new Planning(new Draft(activeLeader.published().state(), Instant.now()), activeLeader.membership());
        request.tasks().accept(planning);
        for (Planning.Entry entry : planning.entries()) {
            // A real run counts the copy once it is built, since the source's last report may lack its latest writes.
            if (entry.plan() != null && entry.goal() instanceof Goal.Copy copy) {
                DocumentFloor.require(copy, entry.before(), planning.survey());
            }
        }
        return Answer.of("plan", PlanView.of(planning.entries()));
    }

    private Answer await(String id) {
        long lastLed = System.nanoTime();
        while (System.nanoTime() - lastLed < PATIENCE.toNanos() && leader.isRunning()) {
            ActiveLeader activeLeader = leader.current().orElse(null);
            if (activeLeader == null) {
                LockSupport.parkNanos(POLL.toNanos());
                continue;
            }
            Published published = activeLeader.published();
            if (published.state().operations().get(id).ended() != null) {
                activeLeader.spread().await(published.topology());
                return outcome(activeLeader, id);
            }
            published.awaitNext(PATIENCE);
            lastLed = System.nanoTime();
        }
        throw new CleaveException(
                ErrorCode.CONTROL_PLANE_UNAVAILABLE,
                "this control plane no longer leads; the operation is stored and goes on: ask for REQUESTSTATUS with requestid="
                        + id);
    }

    private static Answer outcome(ActiveLeader activeLeader, String id) {
        OperationView view = view(activeLeader, id);
        int status = activeLeader.published().state().operations().tasks(id).stream()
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

    private static OperationView view(ActiveLeader activeLeader, String id) {
        ClusterState state = activeLeader.published().state();
        return OperationView.of(state.operations().get(id), state, activeLeader.membership(), true);
    }
}
