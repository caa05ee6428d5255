package io.cleave.node.cluster.topology;

import io.cleave.model.topology.Topology;
import java.time.Duration;
import java.util.function.Consumer;

/** This node's view of the topology. A version is on this node's disk before anything sees it. */
public interface Topologies {
    String localNode();

    Topology current();

    /**
     * Calls the listener now, and then with each later version or a run of them, in order and once {@link #current}
     * shows it. The listener must not block.
     */
    void onChange(Consumer<Topology> listener);

    /** Waits until this version or a later one is current, or the time is up, and returns whichever is current. */
    Topology await(long version, Duration timeout);
}
