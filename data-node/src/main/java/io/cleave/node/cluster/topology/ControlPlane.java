package io.cleave.node.cluster.topology;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.model.control.CoreReport;
import io.cleave.model.control.Edit;
import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.Topology;
import java.util.List;

/** What a node says to the control plane. */
public interface ControlPlane {
    /**
     * Commits the edits together and once, and returns this node's topology when it holds them. While no control plane
     * leads, it waits for one until the deadline.
     */
    Topology edit(List<Edit> edits, Deadline deadline);

    /** Replaces a core's report. It never blocks: the report is sent at once, and again until it arrives. */
    void report(CoreReport report);

    /** Withdraws the report of a core that is gone. */
    void forget(CoreId core);
}
