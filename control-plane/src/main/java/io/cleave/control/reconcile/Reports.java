package io.cleave.control.reconcile;

import io.cleave.model.control.CoreReport;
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

    /** How long this control plane has run without hearing from the node. */
    Duration silence(String node);
}
