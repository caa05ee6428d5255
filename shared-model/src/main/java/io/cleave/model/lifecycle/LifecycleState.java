package io.cleave.model.lifecycle;

import io.cleave.model.topology.Topology;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * How far a collection has come under a policy. It is stored with the change that it leads to, so a restart repeats nothing.
 *
 * @param finished whether the step at the position is done
 * @param detail the id of the running operation, or what is waited for, or what went wrong
 * @param since when the status began
 */
public record LifecycleState(
        String policy,
        Policy.Position position,
        boolean finished,
        Status status,
        String detail,
        Instant phaseSince,
        Instant since,
        int retries) {
    /** Followed by the collection's id. */
    public static final String ENTRY_PREFIX = "lifecycle/";

    /** What the collection is doing about its step. */
    public enum Status {
        WAITING,
        RUNNING,
        /** The step is tried again after a pause. */
        FAILED,
        /** An operator cancelled the step's operation, and it stays undone until one asks for a retry. */
        CANCELLED
    }

    public static LifecycleState start(String policy, Instant now) {
        return new LifecycleState(
                policy,
                new Policy.Position(Policy.Phase.NEW, Action.Kind.COMPLETE),
                true,
                Status.WAITING,
                "",
                now,
                now,
                0);
    }

    public static @Nullable LifecycleState of(Topology topology, String collectionId) {
        Map<String, Object> entry = topology.entries().get(ENTRY_PREFIX + collectionId);
        if (entry == null) {
            return null;
        }
        UnaryOperator<String> text = key -> String.valueOf(entry.get(key));
        return new LifecycleState(
                text.apply("policy"),
                new Policy.Position(
                        Policy.Phase.valueOf(text.apply("phase")), Action.Kind.valueOf(text.apply("action"))),
                Boolean.parseBoolean(text.apply("finished")),
                Status.valueOf(text.apply("status")),
                text.apply("detail"),
                Instant.ofEpochMilli(Long.parseLong(text.apply("phase_since"))),
                Instant.ofEpochMilli(Long.parseLong(text.apply("since"))),
                Integer.parseInt(text.apply("retries")));
    }

    public Map<String, Object> toEntry() {
        return new TreeMap<>(Map.of(
                "policy", policy,
                "phase", position.phase().name(),
                "action", position.kind().name(),
                "finished", Boolean.toString(finished),
                "status", status.name(),
                "detail", detail,
                "phase_since", Long.toString(phaseSince.toEpochMilli()),
                "since", Long.toString(since.toEpochMilli()),
                "retries", Integer.toString(retries)));
    }

    /** At the start of a step, unless it is at that one already. */
    public LifecycleState at(Policy.Position step, Instant now) {
        return step.equals(position)
                ? this
                : new LifecycleState(
                        policy,
                        step,
                        false,
                        Status.WAITING,
                        "",
                        step.phase() == position.phase() ? phaseSince : now,
                        now,
                        0);
    }

    public LifecycleState done(Instant now) {
        return new LifecycleState(policy, position, true, Status.WAITING, "", phaseSince, now, 0);
    }

    /** The same state if nothing differs, so that waiting makes no new topology. */
    public LifecycleState with(Status next, String about, Instant now) {
        return next == status && about.equals(detail)
                ? this
                : new LifecycleState(policy, position, finished, next, about, phaseSince, now, retries);
    }

    public LifecycleState retried(Instant now) {
        return new LifecycleState(policy, position, finished, Status.WAITING, "", phaseSince, now, retries + 1);
    }

    public boolean isInError() {
        return status == Status.FAILED || status == Status.CANCELLED;
    }
}
