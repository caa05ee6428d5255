package io.cleave.node.cluster.transport;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * Requests between data nodes.
 *
 * <p>Every message carries its sender's topology version. A handler runs only once its node has that version, so it
 * never knows less than its caller. A request to the local node skips the network and the codecs.
 *
 * <p>Every failure is a {@link io.cleave.model.error.CleaveException}: the handler's own, or one that calls for rerouting if the
 * connection fails, the time runs out or the topology declares the node dead. The handler may still have run.
 *
 * <p>Unless its action is unmetered, a call is charged to the caller's {@link io.cleave.engine.support.memory.MemoryAccount}, and its
 * handler runs under an account of the same user.
 */
public interface Transport {
    /** Serves one action. It runs on a virtual thread and may block. */
    @FunctionalInterface
    interface Handler<Q, A> {
        A handle(Q request, String sender) throws IOException;
    }

    <Q, A> void serve(Action<Q, A> action, Handler<Q, A> handler);

    /** Never blocks. The future may complete on a network thread, so wait for it and chain no work on it. */
    <Q, A> CompletableFuture<A> send(String node, Action<Q, A> action, Q request, Duration timeout);

    /** Sends and waits. A local request runs on the calling thread. */
    <Q, A> A call(String node, Action<Q, A> action, Q request, Duration timeout);
}
