package io.cleave.node.cluster.topology;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.model.topology.RateLimit;
import io.cleave.model.topology.Topology;
import java.time.Duration;

/** Holds all of a node's threads together to one of the cluster's rate limits. A new limit also ends a pause under way. */
public final class Throttle {
    private final Topologies topologies;
    private final RateLimit limit;
    private long rate;
    private Deadline paidUntil = Deadline.now();

    public Throttle(Topologies topologies, RateLimit limit) {
        this.topologies = topologies;
        this.limit = limit;
    }

    /** Waits for the turn of this many bytes. */
    public void pause(long bytes) {
        Topology topology = topologies.current();
        long allowed = limit.in(topology);
        Deadline turn = reserve(bytes, allowed);
        while (!turn.hasPassed() && limit.in(topology) == allowed) {
            topology = topologies.await(topology.version() + 1, turn.remaining());
        }
    }

    private synchronized Deadline reserve(long bytes, long allowed) {
        Deadline turn = allowed == rate ? paidUntil.orLater(Deadline.now()) : Deadline.now();
        rate = allowed;
        paidUntil = allowed == 0 ? turn : turn.plus(Duration.ofSeconds(bytes).dividedBy(allowed));
        return turn;
    }
}
