package io.cleave.node.rest.server;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.memory.RequestMemory;
import io.cleave.node.cluster.config.NetworkThreads;
import io.cleave.node.cluster.config.ServerProperties;
import io.cleave.node.coordination.access.Gate;
import io.cleave.node.rest.http.Endpoints;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.channel.Channel;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.HttpResponseEncoder;
import io.netty.handler.timeout.IdleStateHandler;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.context.SmartLifecycle;
import org.springframework.stereotype.Component;

/** Listens for clients. It starts last and stops first, once the requests that it took are answered. */
@Component
final class HttpServer implements SmartLifecycle {
    static final int MAX_HEAD_BYTES = 16 << 10;

    private static final int MAX_CHUNK_BYTES = 64 << 10;
    private static final int SILENCE_SECONDS = 60;
    private static final Duration DRAIN_TIME = Duration.ofSeconds(10);

    private final InetSocketAddress address;
    private final NetworkThreads network;
    private final CorsProperties cors;
    private final Admission admission;
    private final Dispatcher dispatcher;
    private final RequestMemory memory;
    private final InFlight inFlight = new InFlight();
    private final ChannelGroup connections;
    private volatile @Nullable Channel listening;

    HttpServer(
            Gate gate,
            ServerProperties server,
            CorsProperties cors,
            NetworkThreads network,
            List<Endpoints> endpoints,
            RequestMemory memory,
            MeterRegistry meters) {
        this.memory = memory;
        address = new InetSocketAddress(server.address(), server.port());
        this.network = network;
        admission = new Admission(gate, cors.allowOrigin());
        this.cors = cors;
        dispatcher = new Dispatcher(endpoints, gate, meters);
        connections = new DefaultChannelGroup(network.group().next(), true);
        Gauge.builder("cleave.http.connections", connections::size).register(meters);
        Gauge.builder("cleave.http.active.requests", inFlight::count).register(meters);
    }

    @Override
    public void start() {
        listening = network.listen(address, channel -> {
            HttpDecoderConfig limits = new HttpDecoderConfig()
                    .setMaxInitialLineLength(MAX_HEAD_BYTES)
                    .setMaxHeaderSize(MAX_HEAD_BYTES)
                    .setMaxChunkSize(MAX_CHUNK_BYTES);
            connections.add(channel);
            channel.pipeline()
                    .addLast(
                            new IdleStateHandler(SILENCE_SECONDS, 0, 0),
                            new HttpRequestDecoder(limits),
                            new HttpResponseEncoder());
            cors.handler().ifPresent(channel.pipeline()::addLast);
            channel.pipeline()
                    .addLast(new HttpConnection(
                            new Admission.Client(((InetSocketAddress) channel.remoteAddress())
                                    .getAddress()
                                    .getHostAddress()),
                            admission,
                            dispatcher,
                            memory,
                            inFlight));
        });
    }

    @Override
    public void stop() {
        Channel channel = listening;
        listening = null;
        if (channel != null) {
            channel.close().awaitUninterruptibly();
        }
        inFlight.drain(Deadline.after(DRAIN_TIME));
        connections.close().awaitUninterruptibly();
    }

    @Override
    public boolean isRunning() {
        return listening != null;
    }

    @Override
    public int getPhase() {
        return DEFAULT_PHASE - 1000;
    }
}
