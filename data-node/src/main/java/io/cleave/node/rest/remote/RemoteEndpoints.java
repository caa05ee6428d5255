package io.cleave.node.rest.remote;

import io.cleave.engine.support.json.Options;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.remote.Gateway;
import io.cleave.node.coordination.remote.Protocol;
import io.cleave.node.coordination.remote.Remotes;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import io.netty.util.NetUtil;
import java.util.function.Supplier;
import org.apache.lucene.util.BytesRef;
import org.springframework.stereotype.Component;

/** The calls of other clusters, and the state of the remotes. */
@Component
final class RemoteEndpoints implements Endpoints {
    private static final String BINARY = "application/octet-stream";

    private final Topologies topologies;
    private final Gateway gateway;
    private final Remotes remotes;

    RemoteEndpoints(Topologies topologies, Gateway gateway, Remotes remotes) {
        this.topologies = topologies;
        this.gateway = gateway;
        this.remotes = remotes;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(Need.MONITOR, _ -> () -> Response.of(remotes.describeAll()), "GET /_remote/info")
                .add(Need.READ, this::handshake, "GET " + Protocol.HANDSHAKE_PATH)
                .add(Need.READ, this::call, "POST " + Protocol.CALL_PATH + "{action}");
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

        Options body = Options.of("call", request.bodyObject());
        String message = body.requiredString("message");
        body.done();
        Supplier<BytesRef> call = gateway.read(request.variable("action"), protocol, message);
        return () -> new Response(200, BINARY, call.get());
    }
}
