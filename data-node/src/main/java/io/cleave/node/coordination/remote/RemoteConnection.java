package io.cleave.node.coordination.remote;

import io.cleave.engine.support.concurrent.Cancellation;
import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.net.URI;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.lucene.util.BytesRef;

/** This node's way to one remote, for as long as that one's settings stay the same. */
final class RemoteConnection implements AutoCloseable {
    /** A gateway that takes longer is asked whether it is there, and has as long again to say so. */
    private static final Duration QUIET = Duration.ofSeconds(2);

    private static final Duration PROBE = Duration.ofSeconds(3);

    private final Remote remote;
    private final RemoteClient remoteClient;
    private final Gateways gateways;

    RemoteConnection(Remote remote, Supplier<RemoteClient> lines) {
        this.remote = remote;
        this.remoteClient = lines.get();
        this.gateways = new Gateways(remote, lines);
    }

    Remote remote() {
        return remote;
    }

    /** Tries one gateway after another until one answers, none is left, or the deadline passes. */
    <Q, A> A call(RemoteAction<Q, A> action, Supplier<Q> request, Deadline deadline, Cancellation cancellation) {
        Set<URI> tried = new HashSet<>();
        CleaveException last = noGateway();
        for (URI gateway; (gateway = gateways.next(tried, deadline)) != null; ) {
            tried.add(gateway);
            RemoteClient.Exchange exchange =
                    remoteClient.call(gateway, gateways.known().protocol(), action, request.get());
            try (var _ = cancellation.watch(exchange::abandon)) {
                await(exchange, deadline, gateways.known().offered() > tried.size());
                return read(action, exchange);
            } catch (CleaveException failure) {
                if (cancellation.isCancelled()) {
                    throw new CleaveException(ErrorCode.TASK_CANCELLED, "the call was cancelled");
                }
                if (failure.code() != ErrorCode.CONNECT_TRANSPORT
                        && failure.code() != ErrorCode.NODE_NOT_CONNECTED
                        && failure.code() != ErrorCode.NODE_DISCONNECTED) {
                    throw failure;
                }
                gateways.drop(gateway);
                if (deadline.hasPassed()) {
                    throw failure;
                }
                last = failure;
            } finally {
                exchange.abandon();
            }
        }
        throw last;
    }

    private CleaveException noGateway() {
        return new CleaveException(
                ErrorCode.CONNECT_TRANSPORT,
                remote.attribute() == null
                        ? "it lists no live node"
                        : "none of its live nodes has the attribute [%s] set to true".formatted(remote.attribute()));
    }

    /** Tells a slow gateway from a silent one by a handshake, and leaves a silent one early if there is another. */
    private void await(RemoteClient.Exchange exchange, Deadline deadline, boolean hasSpare) {
        boolean alive = false;
        while (!deadline.hasPassed()) {
            Duration half = deadline.remaining().dividedBy(alive ? 1 : 2);
            if (exchange.endsBy(Deadline.after(QUIET).orEarlier(Deadline.after(half)))) {
                return;
            }
            if (deadline.hasPassed()) {
                break;
            }
            RemoteClient.Exchange probe = remoteClient.handshake(exchange.node());
            var _ = exchange.response().whenComplete((_, _) -> probe.abandon());
            probe.endsBy(hasSpare ? deadline.orEarlier(Deadline.after(PROBE)) : deadline);
            alive = probe.wasAnswered();
            probe.abandon();
            if (!alive && hasSpare) {
                break;
            }
        }
        if (!exchange.response().isDone()) {
            throw exchange.failure(alive ? "is slow: it is up, but did not answer in time" : "is silent");
        }
    }

    private static <A> A read(RemoteAction<?, A> action, RemoteClient.Exchange exchange) {
        try {
            return action.answer().read(new WireReader(new BytesRef(exchange.body())));
        } catch (IllegalArgumentException | IndexOutOfBoundsException | ArithmeticException _) {
            throw exchange.failure("gave an answer that cannot be read");
        }
    }

    /** Shakes hands now, and returns the outcome. */
    Gateways.Known check(Deadline deadline) {
        gateways.discover(Set.of(), deadline);
        Gateways.Known known = gateways.known();
        if (known.gateways().isEmpty()) {
            throw noGateway();
        }
        return known;
    }

    @Override
    public void close() {
        remoteClient.close();
    }
}
