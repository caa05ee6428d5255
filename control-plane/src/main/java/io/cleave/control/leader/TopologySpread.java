package io.cleave.control.leader;

import io.cleave.model.topology.Topology;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Which version of the topology each node has last asked to go on from. */
public final class TopologySpread {
    /** A node that takes longer is hung, and will soon be given up. */
    private static final Duration PATIENCE = Duration.ofSeconds(3);

    private final Map<String, Long> versions = new HashMap<>();

    public synchronized void note(String node, long version) {
        versions.merge(node, version, Math::max);
        notifyAll();
    }

    /** Waits a short while for the live nodes to have this topology, so that a caller's next request may go to any. */
    public synchronized void await(Topology topology) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        try {
            while (deadline - System.nanoTime() > 0
                    && topology.nodes().values().stream()
                            .anyMatch(node -> node.live()
                                    && versions.getOrDefault(node.name(), Long.MAX_VALUE) < topology.version())) {
                TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }
}
