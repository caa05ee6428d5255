package io.cleave.control.reconcile;

import io.cleave.model.control.CoreReport;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.CoreId;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What the nodes have said, as the decisions in this package need it. */
public interface Reports {
    /** The core's last report from the node's current boot. */
    @Nullable
    CoreReport of(String node, CoreId core);

    /** Whether the topology counts the node as live. */
    boolean isLive(String node);

    /** Whether the node is about to stop, and wants other copies to lead. */
    boolean isLeaving(String node);

    /** Whether the node seems unable to reach its peers, although they reach each other. */
    boolean mayBeCutOff(String node);

    /** How long this control plane has run without hearing from the node, or the node has been cut off from its peers. */
    Duration silence(String node);

    /**
     * Ends a task that waits for a core which will not come.
     *
     * @param otherwise what could not be done, to start the reason with
     * @throws CleaveException if the core has failed, or its node has been away for too long
     */
    default void requirePresent(String node, CoreId core, Duration nodeAbsence, String otherwise) {
        CoreReport report = of(node, core);
        if (report != null && report.phase() == CoreReport.Phase.FAILED) {
            throw new CleaveException(
                    ErrorCode.INTERNAL, "%s: its core on %s failed: %s".formatted(otherwise, node, report.failure()));
        }
        if (silence(node).compareTo(nodeAbsence) > 0) {
            throw new CleaveException(
                    ErrorCode.INTERNAL,
                    "%s: its core on %s has been away for more than %d s"
                            .formatted(otherwise, node, nodeAbsence.toSeconds()));
        }
    }
}
