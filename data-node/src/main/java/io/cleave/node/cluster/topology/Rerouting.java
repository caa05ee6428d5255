package io.cleave.node.cluster.topology;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.model.error.CleaveException;
import io.cleave.model.topology.Topology;
import java.time.Duration;
import java.util.function.Function;

/** Repeats a request, routed afresh each time, while a cut-over or a failover keeps its cores from answering. */
public final class Rerouting {
    /** How long a request waits for its shards unless the caller says otherwise. */
    public static final Duration PATIENCE = Duration.ofMinutes(1);

    private static final long LONGEST_PAUSE_MILLIS = 200;

    private Rerouting() {}

    /** Returns the first answer. Throws a failure that rerouting cannot mend at once, and any other at the deadline. */
    public static <T> T attempt(Topologies topologies, Deadline deadline, Function<Topology, T> request) {
        for (long pauseMillis = 1; ; pauseMillis = Math.min(pauseMillis * 2, LONGEST_PAUSE_MILLIS)) {
            Topology topology = topologies.current();
            try {
                return request.apply(topology);
            } catch (CleaveException failure) {
                if (!failure.code().callsForRerouting() || deadline.hasPassed()) {
                    throw failure;
                }
            }
            topologies.await(topology.version() + 1, Duration.ofMillis(pauseMillis));
        }
    }
}
