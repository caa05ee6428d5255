package io.cleave.simulation.cluster;

import io.cleave.engine.support.concurrent.Futures;
import io.cleave.engine.support.wire.Codec;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import io.cleave.model.control.ControlProtocol.Watch;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.LocalTopology;
import io.cleave.node.cluster.transport.Action;
import io.cleave.node.cluster.transport.Transport;
import io.cleave.node.rest.http.Handler;
import io.cleave.simulation.machine.Host;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.lucene.util.BytesRef;

/** Keeps the contract of {@link Transport} over the simulated network, with the product's own codecs. */
final class SimulatedTransport implements Transport {
    private static final Duration CATCH_UP = Duration.ofSeconds(5);

    private record Call(String node, CompletableFuture<?> answer) {}

    private record Answer(BytesRef bytes, long topologyVersion) {}

    private final SimulatedCluster cluster;
    private final Host host;
    private final LocalTopology topologies;
    private final Map<String, Handler<?, ?>> handlers = new HashMap<>();
    private final List<Call> calls = new ArrayList<>();

    SimulatedTransport(SimulatedCluster cluster, Host host, LocalTopology topologies) {
        this.cluster = cluster;
        this.host = host;
        this.topologies = topologies;
        topologies.onChange(topology -> List.copyOf(calls).stream()
                .filter(call -> !topology.isLive(call.node))
                .forEach(call -> call.answer.completeExceptionally(notLive(call.node))));
    }

    private static CleaveException notLive(String node) {
        return new CleaveException(ErrorCode.NODE_NOT_CONNECTED, node + " is not live");
    }

    @Override
    public <Q, A> void serve(Action<Q, A> action, Handler<Q, A> handler) {
        handlers.put(action.name(), handler);
    }

    @Override
    public <Q, A> A call(String node, Action<Q, A> action, Q request, Duration timeout) {
        return node.equals(host.name())
                ? handle(action, request, node)
                : Futures.await(send(node, action, request, timeout));
    }

    @Override
    public <Q, A> CompletableFuture<A> send(String node, Action<Q, A> action, Q request, Duration timeout) {
        if (node.equals(host.name())) {
            return host.run(() -> handle(action, request, node), () -> notLive(node));
        }
        Topology topology = topologies.current();
        if (!topology.isLive(node)) {
            return CompletableFuture.failedFuture(notLive(node));
        }
        BytesRef message = encode(action.request(), request);
        CompletableFuture<Answer> call =
                cluster.network.call(host.name(), node, timeout, ErrorCode.NODE_DISCONNECTED, () -> {
                    SimulatedTransport peer = cluster.node(node).transport();
                    peer.catchUp(host.name(), topology.version());
                    A answer = peer.handle(action, action.request().read(new WireReader(message)), host.name());
                    return new Answer(
                            encode(action.answer(), answer),
                            peer.topologies.current().version());
                });
        Call open = new Call(node, call);
        calls.add(open);
        return call.whenComplete((_, _) -> calls.remove(open)).thenApply(answer -> {
            if (answer.topologyVersion > topologies.current().version()) {
                var _ = host.run(() -> catchUp(node, answer.topologyVersion), () -> notLive(node));
            }
            return action.answer().read(new WireReader(answer.bytes));
        });
    }

    private boolean catchUp(String peer, long version) throws IOException {
        while (topologies.current().version() < version) {
            Watch own = Watch.of(topologies.current());
            topologies.accept(
                    own,
                    Futures.await(cluster.network.call(
                            host.name(),
                            peer,
                            CATCH_UP,
                            ErrorCode.UNAVAILABLE_SHARDS,
                            () -> cluster.node(peer).transport().topologies.since(own))));
        }
        return true;
    }

    @SuppressWarnings("unchecked") // A name stands for one action, and so for its types.
    private <Q, A> A handle(Action<Q, A> action, Q request, String sender) {
        try {
            return ((Handler<Q, A>) handlers.get(action.name())).handle(request, sender);
        } catch (IOException | RuntimeException failure) {
            throw CleaveException.of(failure);
        }
    }

    private static <T> BytesRef encode(Codec<T> codec, T value) {
        WireWriter out = new WireWriter();
        codec.write(out, value);
        return out.toBytes();
    }
}
