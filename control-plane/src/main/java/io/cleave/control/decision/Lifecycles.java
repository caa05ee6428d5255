package io.cleave.control.decision;

import io.cleave.control.membership.Membership;
import io.cleave.control.operation.Goal;
import io.cleave.control.operation.Progress;
import io.cleave.control.operation.Task;
import io.cleave.control.state.Draft;
import io.cleave.model.control.Edit;
import io.cleave.model.definition.Definition;
import io.cleave.model.error.CleaveException;
import io.cleave.model.lifecycle.Action;
import io.cleave.model.lifecycle.Ageing;
import io.cleave.model.lifecycle.LifecycleState;
import io.cleave.model.lifecycle.LifecycleState.Status;
import io.cleave.model.lifecycle.Policy;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Entries;
import io.cleave.model.topology.Topology;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes collections through their policies. It remembers nothing: each decision follows from the draft and the reports,
 * and a step's operation is stored in the same transaction as the state that names it.
 */
public final class Lifecycles {
    static final Duration RETRY_PAUSE = Duration.ofSeconds(30);

    /** A policy that is put on a year of collections must not merge them all at once. */
    static final int HEAVY_STEPS_AT_ONCE = 4;

    private static final String OPERATION_PREFIX = "lifecycle-";
    private static final Logger log = LoggerFactory.getLogger(Lifecycles.class);

    private final Draft draft;
    private final Membership membership;
    private final Instant now;
    private final Map<String, Optional<Policy>> policies = new HashMap<>();

    public Lifecycles(Draft draft, Membership membership) {
        this.draft = draft;
        this.membership = membership;
        this.now = draft.now();
    }

    public void steer() {
        ChoreRunner.sweep(draft);
        Topology topology = draft.topology();
        Set<String> unmanaged =
                Entries.under(topology, LifecycleState.ENTRY_PREFIX).keySet();
        boolean stopped = topology.entries().containsKey(Policy.STOPPED_ENTRY);
        for (DocumentCollection collection : topology.published()) {
            Ageing.policy(collection).ifPresent(policy -> {
                unmanaged.remove(collection.id());
                if (!stopped) {
                    steerOrLog(collection, policy);
                }
            });
            if (!stopped) {
                expireIfDue(collection.id());
            }
        }
        unmanaged.forEach(id -> draft.removeEntry(LifecycleState.ENTRY_PREFIX + id));
    }

    /** An alias shows that somebody has put the collection back to use. */
    private void expireIfDue(String id) {
        DocumentCollection collection = draft.topology().collections().get(id);
        if (collection != null
                && Ageing.expiration(collection)
                        .filter(date -> !now.isBefore(date))
                        .isPresent()
                && collection.definition().aliases().isEmpty()
                && PendingStep.delete(collection, draft.topology()) instanceof PendingStep.Work work) {
            delete(collection, work, "its [%s] has passed".formatted(Ageing.EXPIRATION_DATE));
        }
    }

    private void delete(DocumentCollection collection, PendingStep.Work work, String reason) {
        String id = OPERATION_PREFIX + UUID.randomUUID();
        Editor.delete(draft, collection.id());
        draft.submit(
                id,
                work.kind(),
                reason,
                List.of(Task.queued(id, collection, work.goal()).at(new Progress.Completed())));
    }

    /** One collection's trouble must not hold up the others. */
    private void steerOrLog(DocumentCollection collection, String policy) {
        try {
            draft.atomically(_ -> steer(collection.id(), policy));
        } catch (RuntimeException fault) {
            log.error("cannot follow the policy of [{}]", collection.name(), fault);
        }
    }

    private LifecycleState steer(String id, String policy) {
        LifecycleState stored = LifecycleState.of(draft.topology(), id);
        LifecycleState state =
                stored != null && stored.policy().equals(policy) ? stored : LifecycleState.start(policy, now);
        state = afterOperation(state);
        if (state.status() == Status.FAILED && now.isAfter(state.since().plus(RETRY_PAUSE))) {
            state = state.retried(now);
        }
        if (state.status() == Status.WAITING) {
            state = advance(id, state);
        }
        if (!draft.topology().collections().containsKey(id)) {
            draft.removeEntry(LifecycleState.ENTRY_PREFIX + id);
        } else if (!state.equals(stored)) {
            draft.putEntry(LifecycleState.ENTRY_PREFIX + id, state.toEntry());
        }
        return state;
    }

    private LifecycleState afterOperation(LifecycleState state) {
        if (state.status() != Status.RUNNING) {
            return state;
        }
        String id = state.detail();
        if (draft.operations().find(id) == null) {
            return state.retried(now);
        }
        return switch (draft.operations().tasks(id).iterator().next().progress()) {
            case Progress.Failed failed -> state.with(Status.FAILED, failed.reason(), now);
            case Progress.Cancelled _ ->
                state.with(Status.CANCELLED, "operation [%s] was cancelled".formatted(id), now);
            // No report shows a force merge, and the other actions are judged again by their effect.
            case Progress.Completed _ ->
                state.position().kind() == Action.Kind.FORCEMERGE
                        ? state.done(now)
                        : state.with(Status.WAITING, "", now);
            case Progress.Queued _,
                    Progress.Resharding _,
                    Progress.Moving _,
                    Progress.Staging _,
                    Progress.Delegated _ -> state;
        };
    }

    /** Takes steps until one must wait. */
    private LifecycleState advance(String id, LifecycleState from) {
        Policy policy = policies.computeIfAbsent(
                        from.policy(), name -> Optional.ofNullable(Policy.named(draft.topology(), name)))
                .orElse(null);
        if (policy == null) {
            return from.with(Status.WAITING, "policy [%s] does not exist".formatted(from.policy()), now);
        }
        LifecycleState state = from;
        for (Policy.Step step; (step = policy.next(state)) != null; state = state.done(now)) {
            DocumentCollection collection = draft.topology().collection(id);
            Instant due = Ageing.origin(collection).plus(step.minAge());
            if (step.position().phase() != state.position().phase()
                    && step.minAge().isPositive()
                    && now.isBefore(due)) {
                return state.with(
                        Status.WAITING,
                        "the %s phase begins at %s"
                                .formatted(step.position().phase().label(), due),
                        now);
            }
            state = state.at(step.position(), now);
            try {
                LifecycleState unfinished = attempt(step, collection, state);
                if (unfinished != null) {
                    return unfinished;
                }
            } catch (CleaveException refusal) {
                return state.with(Status.FAILED, refusal.reason(), now);
            }
        }
        return state.with(Status.WAITING, "", now);
    }

    /** Null if the step is done. */
    private @Nullable LifecycleState attempt(Policy.Step step, DocumentCollection collection, LifecycleState state) {
        if (step.action() instanceof Action.Complete) {
            return null;
        }
        // A deletion needs no reports, and would only make other operations' work vain if it waited for them.
        if (!(step.action() instanceof Action.Delete) && !new Planning(draft, membership).isIdle(collection)) {
            return state.with(Status.WAITING, "it is starting, or another operation runs on it", now);
        }
        return switch (PendingStep.of(step.action(), collection, draft.survey(membership), now)) {
            case PendingStep.Nothing _ -> null;
            case PendingStep.Waiting(String reason) -> state.with(Status.WAITING, reason, now);
            case PendingStep.Redefinition(Definition definition) -> {
                new Editor(draft, membership).apply(new Edit.Redefine(collection.id(), definition));
                yield attempt(step, draft.topology().collection(collection.id()), state);
            }
            case PendingStep.Work work -> start(work, step, collection, state);
        };
    }

    private LifecycleState start(
            PendingStep.Work work, Policy.Step step, DocumentCollection collection, LifecycleState state) {
        String reason = "the policy [%s] has [%s] in its %s phase"
                .formatted(
                        state.policy(),
                        step.position().kind().label(),
                        step.position().phase().label());
        if (work.goal() instanceof Goal.Delete) {
            delete(collection, work, reason);
            return state.done(now);
        }
        if (!(step.action() instanceof Action.Rollover) && running() >= HEAVY_STEPS_AT_ONCE) {
            return state.with(Status.WAITING, "other collections' steps run first", now);
        }
        String id = OPERATION_PREFIX + UUID.randomUUID();
        Planning planning = new Planning(draft, membership);
        planning.add(collection, work.goal());
        planning.submit(id, work.kind(), reason);
        return state.with(Status.RUNNING, id, now);
    }

    private long running() {
        return draft.operations().busyCollectionIds().stream()
                .filter(id ->
                        draft.operations().queue(id).getFirst().operationId().startsWith(OPERATION_PREFIX))
                .count();
    }
}
