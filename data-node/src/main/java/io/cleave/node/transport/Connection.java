package io.cleave.node.transport;

import io.cleave.model.error.CleaveException;
import io.cleave.node.concurrent.Deadline;
import io.cleave.node.wire.Codec;
import io.cleave.node.wire.WireReader;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.WriteBufferWaterMark;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One socket to a peer. It takes calls from its creation on, and sends them once the handshake is done. */
final class Connection extends ChannelInboundHandlerAdapter {
    private static final Logger LOG = LoggerFactory.getLogger(Connection.class);
    private static final Duration HANDSHAKE_TIME = Duration.ofSeconds(10);
    /** Past this, the peer has stopped reading, and further calls would only fill the memory. */
    private static final WriteBufferWaterMark BACKLOG = new WriteBufferWaterMark(96 << 20, 128 << 20);

    /** Hears the peer's messages, on a network thread. */
    interface Listener {
        void sawVersion(Connection connection, long topologyVersion);

        void requested(Connection connection, long id, long topologyVersion, WireReader request);
    }

    private final Handshake handshake;
    private final Listener listener;
    private final Frames frames = new Frames();
    private final Calls<BytesRef> calls = new Calls<>();
    private final Deadline handshakeDeadline = Deadline.after(HANDSHAKE_TIME);
    private final CompletableFuture<Channel> socket = new CompletableFuture<>();
    private final CompletableFuture<Channel> ready = new CompletableFuture<>();
    private final AtomicReference<@Nullable String> closedBecause = new AtomicReference<>();
    private volatile String peer;

    Connection(String peer, Handshake handshake, Listener listener) {
        this.peer = peer;
        this.handshake = handshake;
        this.listener = listener;
    }

    void attach(Channel channel) {
        channel.config().setWriteBufferWaterMark(BACKLOG);
        channel.pipeline().addLast(frames, this);
        socket.complete(channel);
    }

    String peer() {
        return peer;
    }

    boolean isClosed() {
        return closedBecause.get() != null;
    }

    /** The encoded answer. */
    CompletableFuture<BytesRef> call(Outgoing request, Duration timeout) {
        Channel channel = ready.getNow(null);
        if (channel != null && channel.isActive() && !channel.isWritable()) {
            return CompletableFuture.failedFuture(Calls.unanswered(peer, request.action(), "it is not reading"));
        }
        Calls.Call<BytesRef> call = calls.open(peer, request.action(), timeout);
        // Read after the call is listed: either this sees the close, or the close sees the call.
        String reason = closedBecause.get();
        if (reason == null) {
            write(request.withId(call.id()));
        } else {
            calls.failAll(reason);
        }
        return call.answer();
    }

    void write(ByteBuf frame) {
        var _ = ready.thenAccept(channel -> write(channel, frame));
    }

    private static void write(Channel channel, ByteBuf frame) {
        var _ = channel.writeAndFlush(frame, channel.voidPromise());
    }

    /** Ends whatever is overdue. */
    void sweep() {
        if (!ready.isDone() && handshakeDeadline.hasPassed()) {
            close("the handshake took too long");
        }
        calls.expire();
    }

    void close(String reason) {
        if (closedBecause.compareAndSet(null, reason)) {
            calls.failAll(reason);
            var _ = socket.thenAccept(channel -> {
                var _ = channel.close();
            });
        }
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        shake(context.channel(), handshake.greeting());
    }

    private static void shake(Channel channel, BytesRef message) {
        write(channel, Frames.finish(Frames.start().writeBytes(message)));
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) throws IOException {
        BytesRef frame = (BytesRef) message;
        WireReader in = new WireReader(frame);
        if (!ready.isDone()) {
            String proven = handshake.receive(in.readBytes(), reply -> shake(context.channel(), reply));
            if (proven != null) {
                peer = proven;
                frames.trustPeer();
                ready.complete(context.channel());
            }
            return;
        }
        byte kind = in.readByte();
        long id = in.readLong();
        long topologyVersion = in.readNumber();
        listener.sawVersion(this, topologyVersion);
        switch (kind) {
            case Outgoing.REQUEST -> listener.requested(this, id, topologyVersion, in);
            case Outgoing.ANSWER -> settle(id, answer -> answer.complete(frame));
            case Outgoing.FAILURE -> {
                CleaveException failure = Codec.FAILURE.read(in);
                settle(id, answer -> answer.completeExceptionally(failure));
            }
            default -> throw new IOException("a message of the unknown kind " + kind);
        }
    }

    private void settle(long id, Consumer<CompletableFuture<BytesRef>> outcome) {
        Calls.Call<BytesRef> call = calls.take(id);
        if (call != null) {
            outcome.accept(call.answer());
        }
    }

    /** Reads what {@link #call} gave. */
    static <A> A decode(Action<?, A> action, BytesRef answer) {
        WireReader in = new WireReader(answer);
        in.readByte();
        in.readLong();
        in.readNumber();
        return action.answer().read(in);
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        close(ready.isDone() ? "the connection was closed" : "the peer refused the handshake; its log says why");
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
        if (!isClosed()) {
            LOG.warn("Closing the connection with {}: {}", peer, failure.toString());
        }
        close(failure.toString());
    }
}
