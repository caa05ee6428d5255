package io.cleave.node.cluster.topology;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.node.cluster.concurrent.Signal;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The calls that a node makes for a request. They wait out a change of leader, which the heartbeat is first to see. */
final class LeaderCalls {
    private static final Duration PAUSE = Duration.ofMillis(200);
    /** A deadline bounds the wait for a leader. One that answers heartbeats gets this long, however little is left. */
    private static final Duration SHORTEST_TRY = Duration.ofSeconds(5);

    private static final Duration LONGEST_TRY = Duration.ofSeconds(15);

    private final ControlClient client;
    private final Signal heard = new Signal();
    private volatile @Nullable CleaveException outage;

    LeaderCalls(ControlClient client) {
        this.client = client;
    }

    void heartbeatAnswered() {
        outage = null;
        heard.raise();
    }

    void heartbeatFailed(Exception failure) {
        outage = failure instanceof CleaveException coded && isOutage(coded) ? coded : null;
        heard.raise();
    }

    /** The request may arrive more than once. */
    <A> A ask(String path, Object request, Class<A> answer, Deadline deadline) {
        while (true) {
            heard.await(() -> outage == null, deadline);
            CleaveException lasting = outage;
            if (lasting != null && deadline.hasPassed()) {
                throw new CleaveException(lasting.code(), lasting.reason());
            }
            Deadline tryEnds = deadline.orLater(Deadline.after(SHORTEST_TRY)).orEarlier(Deadline.after(LONGEST_TRY));
            try {
                return client.call(path, request, answer, tryEnds.remaining());
            } catch (CleaveException failure) {
                if (!isOutage(failure) || deadline.hasPassed()) {
                    throw failure;
                }
            }
            heard.await(() -> false, deadline.orEarlier(Deadline.after(PAUSE)));
        }
    }

    private static boolean isOutage(CleaveException failure) {
        return failure.code() == ErrorCode.CONTROL_PLANE_UNAVAILABLE;
    }
}
