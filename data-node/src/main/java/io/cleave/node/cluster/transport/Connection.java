package io.cleave.node.cluster.transport;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.memory.Heap;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.engine.support.wire.Codec;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One socket to a peer. It takes calls from its creation on, and sends them once the handshake is done. */
final class Connection extends ChannelInboundHandlerAdapter implements Frames.Receiver {
    /** Nobody pays for an answer whose request has ended. A small one is still read, since it may name readers to release. */
    private static final int MAX_LATE_ANSWER = 64 << 10;

    private static final Logger LOG = LoggerFactory.getLogger(Connection.class);
    private static final Duration HANDSHAKE_TIME = Duration.ofSeconds(10);
    /** Past this, the peer has stopped reading, and further calls would only fill the memory. */
    private static final long LONGEST_BACKLOG = Heap.ONE_REQUEST;

    /** Hears the peer's messages, on a network thread. */
    interface Listener {
        void sawVersion(Connection connection, long topologyVersion);

        /** Starts on a request of which only the head has come, or answers it with a refusal and returns null. */
        @Nullable
        Incoming admit(Connection connection, long id, long topologyVersion, WireReader head, int length);
    }

    /** A request whose frame is still arriving. */
    interface Incoming {
        /** The reader stands at the start of the frame. */
        void arrived(WireReader frame);

        void abandoned();
    }

    private final Handshake handshake;
    private final Listener listener;
    private final Frames frames = new Frames(this);
    private final Calls<BytesRef> calls = new Calls<>();
    private final Deadline handshakeDeadline = Deadline.after(HANDSHAKE_TIME);
    private final CompletableFuture<Channel> socket = new CompletableFuture<>();
    private final CompletableFuture<Channel> ready = new CompletableFuture<>();
    private final AtomicReference<@Nullable String> closedBecause = new AtomicReference<>();
    private final AtomicLong backlog = new AtomicLong();
    private volatile String peer;
    private @Nullable Incoming incoming;

    Connection(String peer, Handshake handshake, Listener listener) {
        this.peer = peer;
        this.handshake = handshake;
        this.listener = listener;
    }

    void attach(Channel channel) {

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
        if (backlog.get() > LONGEST_BACKLOG) {
            request.frameMemory().close();
            return CompletableFuture.failedFuture(Calls.unanswered(peer, request.action(), "it is not reading"));
        }
        Calls.Call<BytesRef> call = calls.open(peer, request.action(), timeout, request.answerPayer());
        // Read after the call is listed: either this sees the close, or the close sees the call.
        String reason = closedBecause.get();
        if (reason == null) {
            write(request.withId(call.id()), request.frameMemory());
        } else {
            request.frameMemory().close();
            calls.failAll(ErrorCode.NODE_NOT_CONNECTED, reason);
        }
        return call.answer();
    }

    /** Closes the account once the frame has been sent, or lost. */
    void write(ByteBuf frame, MemoryAccount memory) {
        int length = frame.readableBytes();
        backlog.addAndGet(length);
        Runnable done = () -> {
            backlog.addAndGet(-length);
            memory.close();
        };
        var _ = ready.whenComplete((channel, failure) -> {
            if (failure == null) {
                var _ = channel.writeAndFlush(frame, channel.newPromise().addListener(written -> {
                    done.run();
                    if (!written.isSuccess()) {
                        close(String.valueOf(written.cause()));
                    }
                }));
            } else {
                done.run();
            }
        });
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
            calls.failAll(ready.isDone() ? ErrorCode.NODE_DISCONNECTED : ErrorCode.NODE_NOT_CONNECTED, reason);
            ready.completeExceptionally(new IOException(reason));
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
        var _ = channel.writeAndFlush(
                Frames.finish(Frames.start(MemoryAccount.UNMETERED).writeBytes(message)), channel.voidPromise());
    }

    @Override
    public boolean wants(BytesRef head, int length) throws IOException {
        if (!ready.isDone()) {
            return true;
        }
        if (isClosed()) {
            return false;
        }
        WireReader in = new WireReader(head);
        byte kind = in.readByte();
        long id = in.readLong();
        long topologyVersion = in.readNumber();
        listener.sawVersion(this, topologyVersion);
        return switch (kind) {
            case Outgoing.REQUEST -> (incoming = listener.admit(this, id, topologyVersion, in, length)) != null;
            case Outgoing.ANSWER -> chargeAnswer(id, length);
            case Outgoing.FAILURE -> true;
            default -> throw new IOException("a message of the unknown kind " + kind);
        };
    }

    private boolean chargeAnswer(long id, int length) {
        Calls.Call<BytesRef> call = calls.peek(id);
        try {
            if (call == null) {
                return false;
            }
            if (length > MAX_LATE_ANSWER && call.payer().isClosed()) {
                throw new CleaveException(ErrorCode.CIRCUIT_BREAKING, "the request ended before its answer came");
            }
            call.payer().charge(length);
            return true;
        } catch (CleaveException refusal) {
            settle(id, answer -> answer.completeExceptionally(refusal));
            return false;
        }
    }

    @Override
    public void receive(BytesRef frame) throws IOException {
        WireReader in = new WireReader(frame);
        if (!ready.isDone()) {
            Channel channel = socket.join();
            String proven = handshake.receive(in.readBytes(), reply -> shake(channel, reply));
            if (proven != null) {
                peer = proven;
                frames.trustPeer();
                ready.complete(channel);
            }
        } else if (incoming != null) {
            incoming.arrived(in);
            incoming = null;
        } else if (!isClosed()) {
            byte kind = in.readByte();
            long id = in.readLong();
            in.readNumber();
            if (kind == Outgoing.ANSWER) {
                settle(id, answer -> answer.complete(frame));
            } else {
                CleaveException failure = Codec.FAILURE.read(in);
                settle(id, answer -> answer.completeExceptionally(failure));
            }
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
        return action.answer().read(skipStart(new WireReader(answer)));
    }

    /** Moves past what every message starts with. */
    static WireReader skipStart(WireReader in) {
        in.readByte();
        in.readLong();
        in.readNumber();
        return in;
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        if (incoming != null) {
            incoming.abandoned();
            incoming = null;
        }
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
