package io.cleave.node.rest.server;

import io.cleave.engine.support.concurrent.Cancellation;
import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.engine.support.memory.RequestMemory;
import io.cleave.model.access.Identity;
import io.cleave.model.error.CleaveException;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.timeout.IdleStateEvent;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One client's connection. It serves one request at a time, so pipelined requests take effect, and are answered, in
 * order. Its state belongs to the connection's network thread.
 */
final class HttpConnection extends ChannelInboundHandlerAdapter {
    private static final Logger LOG = LoggerFactory.getLogger(HttpConnection.class);

    private static final int REQUEST_BYTES = 8 << 10;

    private final Admission.Client client;
    private final Admission admission;
    private final Dispatcher dispatcher;
    private final RequestMemory memory;
    private final InFlight inFlight;

    /** What arrived while a request was being answered. Reading stops while it holds anything. */
    private final Deque<HttpObject> backlog = new ArrayDeque<>();
    /** The request whose body is arriving. The rest of a refused one is read and dropped, so its client sees why. */
    private @Nullable Arriving arriving;

    /** That of the request being answered, which stops if its client goes. Cancelling its task must not reach the next one. */
    private Cancellation cancellation = new Cancellation();

    private boolean answering;
    private boolean admittedBefore;

    /** The verdict on the head at the front of the backlog, once another thread has checked its password. */
    private Admission.@Nullable Verdict lateVerdict;

    /** The {@code work} is the step of the request's account that ends once its answer is written. */
    private record Arriving(
            HttpRequest head, Admission.Verdict verdict, MemoryAccount account, MemoryAccount work, Body body) {}

    HttpConnection(
            Admission.Client client,
            Admission admission,
            Dispatcher dispatcher,
            RequestMemory memory,
            InFlight inFlight) {
        this.client = client;
        this.admission = admission;
        this.dispatcher = dispatcher;
        this.memory = memory;
        this.inFlight = inFlight;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        HttpObject part = (HttpObject) message;
        if (answering) {
            backlog.add(part);
            context.channel().config().setAutoRead(false);
        } else {
            take(context, part);
        }
    }

    private void take(ChannelHandlerContext context, HttpObject part) {
        try {
            if (part instanceof HttpRequest head) {
                Admission.Verdict verdict = head.decoderResult().isFailure()
                        ? new Admission.Refused(malformed())
                        : lateVerdict != null ? lateVerdict : admission.judge(head, client);
                lateVerdict = null;
                if (verdict == null) {
                    judgeAtLength(context, head);
                    return;
                }
                MemoryAccount account = verdict instanceof Admission.Admitted(Identity identity) && identity != null
                        ? memory.open(identity.user().name())
                        : MemoryAccount.UNMETERED;
                MemoryAccount work = account.step();
                arriving = new Arriving(head, verdict, account, work, new Body(work));
            }
            if (arriving != null) {
                advance(context, arriving, part);
            } else if (part.decoderResult().isFailure()) {
                var _ = context.close();
            }
        } finally {
            ReferenceCountUtil.release(part);
        }
    }

    /** Holds the connection still, with the head put back, until its password or token is checked. */
    private void judgeAtLength(ChannelHandlerContext context, HttpRequest head) {
        answering = true;
        backlog.addFirst(ReferenceCountUtil.retain(head));
        Thread.startVirtualThread(() -> {
            Admission.Verdict verdict = admission.judgeAtLength(head, client);
            context.executor().execute(() -> {
                lateVerdict = verdict;
                resume(context);
            });
        });
    }

    private static CleaveException malformed() {
        return Errors.illegalArgument("the request is not valid HTTP, or its line or headers are above %d bytes"
                .formatted(HttpServer.MAX_HEAD_BYTES));
    }

    private void advance(ChannelHandlerContext context, Arriving request, HttpObject part) {
        HttpRequest head = request.head;
        try {
            if (part.decoderResult().isFailure()) {
                throw malformed();
            }
            if (part instanceof HttpRequest) {
                admit(context, request);
            }
            if (part instanceof HttpContent content) {
                request.body.append(content.content());
            }
        } catch (CleaveException refusal) {
            request.account.close();
            // After these two, nobody can tell where the next request starts.
            boolean lost = part.decoderResult().isFailure() || HttpUtil.is100ContinueExpected(head);
            beginAnswer();
            send(context, head, Replies.render(head, dispatcher.refuse(refusal)), request.account, lost);
            return;
        }
        if (part instanceof LastHttpContent) {
            beginAnswer();
            Cancellation own = new Cancellation();
            cancellation = own;
            Thread.startVirtualThread(() -> serve(context, request, own));
        }
    }

    private void admit(ChannelHandlerContext context, Arriving request) {
        if (request.verdict instanceof Admission.Refused(CleaveException reason)) {
            throw reason;
        }
        admittedBefore |= !Probes.OPEN_PATHS.contains(request.head.uri());
        // Each request has a thread and some objects, however small it is.
        request.work.charge(REQUEST_BYTES);
        request.body.expect(HttpUtil.getContentLength(request.head, 0L));
        if (HttpUtil.is100ContinueExpected(request.head)) {
            var _ = context.writeAndFlush(
                    new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.CONTINUE));
        }
    }

    private void beginAnswer() {
        arriving = null;
        answering = true;
        inFlight.begin();
    }

    private void serve(ChannelHandlerContext context, Arriving request, Cancellation own) {
        FullHttpResponse reply;
        try {
            Identity identity = ((Admission.Admitted) request.verdict).identity();
            reply = Replies.render(
                    request.head,
                    ScopedValue.where(Cancellation.OF_REQUEST, own)
                            .call(() -> request.work.run(
                                    () -> dispatcher.serve(request.head, identity, client.address, request.body))));
            request.work.close();
            // A client that reads slowly keeps its answer in memory, at its own user's expense.
            request.account.chargeRegardless(
                    reply.content().hasArray() ? reply.content().array().length : 0);
        } catch (Throwable failure) {
            request.account.close();
            inFlight.end();
            exceptionCaught(context, failure);
            return;
        }
        send(context, request.head, reply, request.account, false);
    }

    private void send(
            ChannelHandlerContext context,
            HttpRequest head,
            FullHttpResponse reply,
            MemoryAccount account,
            boolean lost) {
        boolean keepAlive = !lost && HttpUtil.isKeepAlive(head) && !inFlight.isDraining();
        HttpUtil.setKeepAlive(reply.headers(), keepAlive ? head.protocolVersion() : HttpVersion.HTTP_1_1, keepAlive);
        // The listener is in place before the write, so it runs without a second trip to the network thread.
        var _ = context.writeAndFlush(reply, context.newPromise().addListener(written -> {
            account.close();
            inFlight.end();
            if (keepAlive && written.isSuccess()) {
                resume(context);
            } else {
                var _ = context.close();
            }
        }));
    }

    private void resume(ChannelHandlerContext context) {
        if (backlog.isEmpty()) {
            answering = false;
            return;
        }
        // As a task of its own, or a long pipeline of refusals would recurse.
        context.executor().execute(() -> {
            answering = false;
            while (!answering && !backlog.isEmpty()) {
                take(context, backlog.remove());
            }
            context.channel().config().setAutoRead(backlog.isEmpty());
        });
    }

    /** Silence ends a connection that holds memory for a body, or that has never shown credentials. */
    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof IdleStateEvent && (arriving != null || !admittedBefore)) {
            var _ = context.close();
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        cancellation.cancel();
        if (arriving != null) {
            arriving.account.close();
            arriving = null;
        }
        backlog.forEach(ReferenceCountUtil::release);
        backlog.clear();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
        // A client that fails the TLS handshake is no fault of the node's.
        if (!(failure instanceof IOException || failure.getCause() instanceof IOException)) {
            LOG.warn("Closing the connection from {}", context.channel().remoteAddress(), failure);
        }
        var _ = context.close();
    }
}
