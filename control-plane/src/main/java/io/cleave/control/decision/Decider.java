package io.cleave.control.decision;

import io.cleave.control.membership.Membership;
import io.cleave.control.reconcile.Reshard;
import io.cleave.control.state.ClusterState;
import io.cleave.control.state.Commit;
import io.cleave.control.state.Draft;
import java.time.Instant;
import java.util.Set;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All that a leader decides in one commit. It has no clock, thread or database of its own. */
public final class Decider {
    private static final Logger log = LoggerFactory.getLogger(Decider.class);

    /** How much a round looks at, besides what has been reported or asked for. */
    public enum Scope {
        NEWS,
        /** Also what depends on time: running operations, policies and the autopilot. */
        TIMERS,
        /** Also every collection, for what no report announces, such as a disk that has room again. */
        EVERYTHING
    }

    private final Membership membership;
    private final Reshard.Limits limits;
    private final Autopilot autopilot;

    public Decider(Membership membership, Reshard.Limits limits) {
        this.membership = membership;
        this.limits = limits;
        autopilot = new Autopilot(membership);
    }

    public Autopilot autopilot() {
        return autopilot;
    }

    public Commit decide(ClusterState state, Instant now, Consumer<Draft> requests, Scope scope) {
        Draft draft = new Draft(state, now);
        Set<String> due = membership.takeReportedCollectionIds();
        Upgrades.startNewCluster(draft);
        new NodeRoster(draft, membership).update();
        requests.accept(draft);
        if (scope != Scope.NEWS) {
            steer(draft);
            due.addAll(
                    scope == Scope.EVERYTHING
                            ? draft.topology().collections().keySet()
                            : draft.operations().busyCollectionIds());
        }
        new Reconciler(draft, membership, limits).reconcile(due);
        Backups.sweep(draft);
        return draft.finish();
    }

    /** A fault in the autopilot must not end the leadership, and with it every failover. */
    private void steer(Draft draft) {
        try {
            new Lifecycles(draft, membership).steer();
            autopilot.steer(draft);
        } catch (RuntimeException fault) {
            log.error("the autopilot failed", fault);
        }
    }
}
