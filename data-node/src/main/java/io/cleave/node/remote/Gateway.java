package io.cleave.node.remote;

import io.cleave.node.cluster.Topologies;
import io.cleave.node.dsl.Options;
import io.cleave.node.http.Endpoints;
import io.cleave.node.http.Errors;
import io.cleave.node.http.Handler;
import io.cleave.node.http.Request;
import io.cleave.node.http.Response;
import io.cleave.node.http.Routes;
import io.cleave.node.wire.WireReader;
import io.cleave.node.wire.WireWriter;
import io.netty.util.NetUtil;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.lucene.util.BytesRef;
import org.springframework.stereotype.Component;

/** Answers the calls of other clusters. Each is a request of the user whose credentials it carries. */
@Component
public final class Gateway implements Endpoints {
    private static final String BINARY = "application/octet-stream";

    private final Topologies topologies;
    private final Map<String, Function<WireReader, Handler.Work>> actions = new ConcurrentHashMap<>();

    Gateway(Topologies topologies) {
        this.topologies = topologies;
    }

    public <Q, A> void serve(RemoteAction<Q, A> action, Function<Q, A> handler) {
        actions.put(action.name(), in -> {
            Q request = action.request().read(in);
            return () -> {
                WireWriter out = new WireWriter();
                action.answer().write(out, handler.apply(request));
                return new Response(200, BINARY, out.toBytes());
            };
        });
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(this::handshake, "GET " + Protocol.HANDSHAKE_PATH)
                .add(this::call, "POST " + Protocol.CALL_PATH + "{action}");
    }

    private Handler.Work handshake(Request request) {
        int protocol = Protocol.OWN.agreeWith(new Protocol(request.integer("oldest", 0), request.integer("newest", 0)));
        String attribute = request.string("attribute");
        return () -> Response.of(new Protocol.Handshake(
                protocol,
                topologies.current().nodes().values().stream()
                        .filter(node -> node.live()
                                && (attribute == null
                                        || "true".equals(node.attributes().get(attribute))))
                        .map(node -> NetUtil.toSocketAddressString(node.host(), node.httpPort()))
                        .toList()));
    }

    /** The message comes as base 64 in JSON, the one kind of body that the server admits. */
    private Handler.Work call(Request request) {
        int protocol = request.integer("protocol", 0);
        Protocol.OWN.agreeWith(new Protocol(protocol, protocol));
        String name = request.variable("action");
        Function<WireReader, Handler.Work> action = actions.get(name);
        if (action == null) {
            throw Errors.illegalArgument("protocol version %d has no call [%s]".formatted(protocol, name));
        }
        Options body = Options.of("call", request.bodyObject());
        String message = body.requiredString("message");
        body.done();
        try {
            return action.apply(new WireReader(new BytesRef(Base64.getDecoder().decode(message))));
        } catch (IllegalArgumentException | IndexOutOfBoundsException | ArithmeticException _) {
            throw Errors.illegalArgument("the message is not a [%s] of protocol version %d".formatted(name, protocol));
        }
    }
}
