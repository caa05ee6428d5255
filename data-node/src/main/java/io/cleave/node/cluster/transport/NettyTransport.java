package io.cleave.node.cluster.transport;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.concurrent.Futures;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.engine.support.memory.RequestMemory;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.Node;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.config.NetworkThreads;
import io.cleave.node.cluster.config.NodeProperties;
import io.cleave.node.cluster.config.ServerProperties;
import io.cleave.node.cluster.topology.LocalTopology;
import io.cleave.node.cluster.topology.NodeVitals;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;
import org.springframework.context.SmartLifecycle;
import org.springframework.stereotype.Component;

/** Dials peers as they are needed, and listens for them. */
@Component
final class NettyTransport implements Transport, SmartLifecycle {
    private static final int LARGE_BYTES = 64 << 10;

    private static final long SWEEP_MILLIS = 50;

    private final LocalTopology topologies;
    private final String secret;
    private final InetSocketAddress address;
    private final NetworkThreads network;
    private final Handlers handlers;
    private final Counter sentBytes;
    private final Map<Lane, Connection> dialled = new ConcurrentHashMap<>();
    private final Set<Connection> connections = ConcurrentHashMap.newKeySet();
    private final Calls<Object> localCalls = new Calls<>();
    /** The actions whose last answer was large. Their requests take the large lane, so that the answers do. */
    private final Set<String> answeredAtLength = ConcurrentHashMap.newKeySet();

    private final PeerProbes probes;
    private final Future<?> sweeping;
    private Deadline nextProbes = Deadline.now();
    private volatile @Nullable Channel listening;
    private volatile boolean stopped;

    private record Lane(String node, boolean large, boolean metered) {}

    NettyTransport(
            LocalTopology topologies,
            NodeProperties properties,
            ServerProperties server,
            NetworkThreads network,
            RequestMemory memory,
            NodeVitals vitals,
            MeterRegistry meters) {
        this.topologies = topologies;
        secret = properties.clusterSecret();
        address = new InetSocketAddress(server.address(), properties.node().transportPort());
        this.network = network;
        handlers = new Handlers(topologies, memory);
        sentBytes = meters.counter("cleave.transport.request.bytes");
        Gauge.builder("cleave.transport.connections", connections::size).register(meters);
        probes = new PeerProbes(topologies, this::dial, vitals.peers());
        topologies.onChange(this::hangUpOnTheDead);
        sweeping =
                network.group().scheduleWithFixedDelay(this::sweep, SWEEP_MILLIS, SWEEP_MILLIS, TimeUnit.MILLISECONDS);
    }

    @Override
    public <Q, A> void serve(Action<Q, A> action, Transport.Handler<Q, A> handler) {
        handlers.add(action, handler);
    }

    @Override
    public <Q, A> CompletableFuture<A> send(String node, Action<Q, A> action, Q request, Duration timeout) {
        if (node.equals(topologies.localNode())) {
            return sendLocally(action, request, timeout);
        }
        MemoryAccount payer = action.payerOfAnswer(MemoryAccount.current());
        return exchange(node, action, request, timeout).thenApply(answer -> payer.run(() -> decode(action, answer)));
    }

    @Override
    public <Q, A> A call(String node, Action<Q, A> action, Q request, Duration timeout) {
        return node.equals(topologies.localNode())
                ? handlers.runLocally(action, request)
                : decode(action, Futures.await(exchange(node, action, request, timeout)));
    }

    @SuppressWarnings("unchecked") // Only this action's handler completes the future.
    private <Q, A> CompletableFuture<A> sendLocally(Action<Q, A> action, Q request, Duration timeout) {
        Calls.Call<Object> call =
                localCalls.open(topologies.localNode(), action.name(), timeout, MemoryAccount.current());
        CompletableFuture<A> answer = (CompletableFuture<A>) call.answer();
        Thread.startVirtualThread(() -> {
            try {
                answer.complete(call.payer().run(() -> handlers.runLocally(action, request)));
            } catch (CleaveException failure) {
                answer.completeExceptionally(failure);
            } finally {
                localCalls.take(call.id());
            }
        });
        return answer;
    }

    private <Q> CompletableFuture<BytesRef> exchange(String node, Action<Q, ?> action, Q request, Duration timeout) {
        Topology topology = topologies.current();
        Node target = topology.nodes().get(node);
        if (target == null || !target.live() || stopped) {
            String reason = stopped ? "this node is stopping" : "it is not live";
            return CompletableFuture.failedFuture(Calls.unanswered(node, action.name(), reason));
        }
        Outgoing outgoing;
        try {
            outgoing = Outgoing.of(action, request, topology.version());
        } catch (RuntimeException failure) {
            return CompletableFuture.failedFuture(CleaveException.of(failure));
        }
        int bytes = outgoing.frame().readableBytes();
        sentBytes.increment(bytes);
        Lane lane = new Lane(
                node,
                bytes > LARGE_BYTES || answeredAtLength.contains(action.name()),
                action.metering() != Action.Metering.NOTHING);
        Connection connection = dialled.get(lane);
        if (connection == null || connection.isClosed()) {
            connection = dialled.compute(lane, (_, old) -> old == null || old.isClosed() ? dial(target) : old);
            // The node may have been declared dead before this connection was listed.
            hangUpOnTheDead(topologies.current());
        }
        return connection.call(outgoing, timeout);
    }

    private <A> A decode(Action<?, A> action, BytesRef answer) {
        if (answer.length > LARGE_BYTES) {
            answeredAtLength.add(action.name());
        } else {
            answeredAtLength.remove(action.name());
        }
        return Connection.decode(action, answer);
    }

    private Connection dial(Node node) {
        Connection connection = open(node.name(), node.name());
        // Looking up the host's name may block.
        Thread.startVirtualThread(() -> {
            ChannelFuture connected = network.connect(
                            new InetSocketAddress(node.host(), node.transportPort()), connection::attach)
                    .awaitUninterruptibly();
            if (!connected.isSuccess()) {
                connection.close(String.valueOf(connected.cause().getMessage()));
            }
        });
        return connection;
    }

    private Connection open(String label, @Nullable String dialledNode) {
        Connection connection = new Connection(label, new Handshake(topologies, secret, dialledNode), handlers);
        connections.add(connection);
        return connection;
    }

    private void hangUpOnTheDead(Topology topology) {
        dialled.forEach((lane, connection) -> {
            if (!topology.isLive(lane.node)) {
                connection.close("it is not live");
                dialled.remove(lane, connection);
            }
        });
    }

    private void sweep() {
        localCalls.expire();
        connections.removeIf(Connection::isClosed);
        connections.forEach(Connection::sweep);
        if (isRunning() && nextProbes.hasPassed()) {
            nextProbes = Deadline.after(PeerProbes.INTERVAL);
            probes.probe();
        }
    }

    @Override
    public void start() {
        listening = network.listen(
                address,
                channel -> open(String.valueOf(channel.remoteAddress()), null).attach(channel));
    }

    @Override
    public void stop() {
        stopped = true;
        Channel channel = listening;
        if (channel != null) {
            channel.close().awaitUninterruptibly();
        }
        sweeping.cancel(false);
        connections.forEach(connection -> connection.close("this node is stopping"));
        localCalls.failAll(ErrorCode.NODE_NOT_CONNECTED, "this node is stopping");
    }

    @Override
    public boolean isRunning() {
        return listening != null && !stopped;
    }

    @Override
    public int getPhase() {
        return DEFAULT_PHASE - 3000;
    }
}
