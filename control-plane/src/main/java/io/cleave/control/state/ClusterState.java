package io.cleave.control.state;

import io.cleave.control.operation.Operations;
import io.cleave.control.placement.Load;
import io.cleave.model.topology.Topology;

/** What the database holds, and the count of cores that follows from it. */
public record ClusterState(Topology topology, Load load, Operations operations) {
    public static ClusterState of(Topology topology, Operations operations) {
        return new ClusterState(topology, Load.of(topology), operations);
    }
}
