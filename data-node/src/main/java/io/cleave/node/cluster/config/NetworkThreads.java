package io.cleave.node.cluster.config;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.Closeable;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** The event loops that HTTP and the transport share. They only move bytes, so a few keep up with every processor. */
@Component
public final class NetworkThreads implements Closeable {
    private static final int CONNECT_MILLIS = 3000;

    private final EventLoopGroup group = new MultiThreadIoEventLoopGroup(
            Math.max(1, Runtime.getRuntime().availableProcessors() / 4),
            new DefaultThreadFactory("network", true),
            NioIoHandler.newFactory());

    private final Tls tls;

    public NetworkThreads(Tls tls) {
        this.tls = tls;
    }

    public EventLoopGroup group() {
        return group;
    }

    /** Returns once the address is bound. */
    public Channel listen(InetSocketAddress address, Consumer<Channel> setUp) {
        ChannelFuture bound = new ServerBootstrap()
                .group(group)
                .channel(NioServerSocketChannel.class)
                .childOption(ChannelOption.SO_KEEPALIVE, true)
                .childHandler(initializer(null, setUp))
                .bind(address)
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw new IllegalStateException("Cannot listen on %s:%d: %s"
                    .formatted(
                            address.getHostString(),
                            address.getPort(),
                            bound.cause().getMessage()));
        }
        return bound.channel();
    }

    public ChannelFuture connect(InetSocketAddress address, Consumer<Channel> setUp) {
        return new Bootstrap()
                .group(group)
                .channel(NioSocketChannel.class)
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, CONNECT_MILLIS)
                .option(ChannelOption.SO_KEEPALIVE, true)
                .handler(initializer(address, setUp))
                .connect(address);
    }

    private ChannelInitializer<Channel> initializer(@Nullable InetSocketAddress peer, Consumer<Channel> setUp) {
        return new ChannelInitializer<>() {
            @Override
            protected void initChannel(Channel channel) {
                tls.secure(channel, peer);
                channel.config()
                        .setWriteBufferWaterMark(
                                new WriteBufferWaterMark(PacedWrites.SLICE_BYTES, 2 * PacedWrites.SLICE_BYTES));
                channel.pipeline().addLast(new PacedWrites());
                setUp.accept(channel);
            }
        };
    }

    @Override
    public void close() {
        group.shutdownGracefully(0, 2, TimeUnit.SECONDS).awaitUninterruptibly();
    }
}
