package io.cleave.simulation.cluster;

import io.cleave.model.topology.Topology;
import io.cleave.simulation.machine.Network;
import io.cleave.simulation.machine.Scheduler;
import java.util.Collection;
import java.util.SortedMap;
import java.util.TreeMap;

/** Some nodes and a control plane. */
public final class SimulatedCluster {
    final Scheduler scheduler;
    final Network network;
    final SimulatedControlPlane controlPlane;
    private final SortedMap<String, SimulatedNode> nodes = new TreeMap<>();

    public SimulatedCluster(Scheduler scheduler, int nodeCount) {
        this.scheduler = scheduler;
        network = new Network(scheduler);
        controlPlane = new SimulatedControlPlane(scheduler, network);
        for (int number = 1; number <= nodeCount; number++) {
            nodes.put("node-" + number, new SimulatedNode("node-" + number, this));
        }
    }

    public Scheduler scheduler() {
        return scheduler;
    }

    public Network network() {
        return network;
    }

    public SimulatedControlPlane controlPlane() {
        return controlPlane;
    }

    public SimulatedNode node(String name) {
        return nodes.get(name);
    }

    public Collection<SimulatedNode> nodes() {
        return nodes.values();
    }

    /** What the control plane has committed. */
    public Topology topology() {
        return controlPlane.state().topology();
    }
}
