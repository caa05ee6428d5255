package io.cleave.node.coordination.search;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.wire.Codec;
import io.cleave.node.cluster.transport.Action;
import io.cleave.node.cluster.transport.Transport;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.stereotype.Component;

/**
 * The runs that were cancelled lately. Searches look here, and are not listed themselves: that costs the others nothing,
 * and a cancellation that overtakes its search still stops it.
 */
@Component
final class Cancellations {
    /** Takes the id of a run. */
    static final Action<Long, Boolean> CANCEL = Action.unmetered("search/cancel", Codec.NUMBER, Codec.BOOLEAN);

    private static final Duration REMEMBERED = Duration.ofMinutes(1);

    private final Map<Long, Deadline> runs = new ConcurrentHashMap<>();
    private final Counter stopped;

    Cancellations(Transport transport, HeldViews holds, MeterRegistry meters) {
        stopped = meters.counter("cleave.search.cancelled");
        transport.serve(CANCEL, (run, _) -> runs.put(run, Deadline.after(REMEMBERED)) == null);
        holds.everySecond(() -> runs.values().removeIf(Deadline::hasPassed));
    }

    void requireWanted(long run) {
        if (!runs.isEmpty() && runs.containsKey(run)) {
            stopped.increment();
            throw SearchRun.cancelled();
        }
    }
}
