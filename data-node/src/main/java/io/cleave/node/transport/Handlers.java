package io.cleave.node.transport;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.node.cluster.LocalTopology;
import io.cleave.node.wire.Codec;
import io.cleave.node.wire.WireReader;
import io.cleave.node.wire.WireWriter;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The actions that this node serves. */
final class Handlers implements Connection.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(Handlers.class);
    private static final Duration TOPOLOGY_WAIT = Duration.ofSeconds(10);

    private final Map<String, Served<?, ?>> byName = new ConcurrentHashMap<>();
    private final LocalTopology topologies;
    private final CatchUp catchUp;

    Handlers(LocalTopology topologies) {
        this.topologies = topologies;
        catchUp = new CatchUp(topologies);
        add(CatchUp.ACTION, (peer, _) -> topologies.since(peer));
    }

    <Q, A> void add(Action<Q, A> action, Transport.Handler<Q, A> handler) {
        if (byName.putIfAbsent(action.name(), new Served<>(action, handler)) != null) {
            throw new IllegalArgumentException("[%s] has two handlers".formatted(action.name()));
        }
    }

    @SuppressWarnings("unchecked") // A name stands for one action, and so for its types.
    <Q, A> A runLocally(Action<Q, A> action, Q request) {
        try {
            return ((Served<Q, A>) served(action.name())).handler.handle(request, topologies.localNode());
        } catch (Throwable failure) {
            throw coded(action.name(), failure);
        }
    }

    @Override
    public void sawVersion(Connection connection, long topologyVersion) {
        catchUp.sawVersion(connection, topologyVersion);
    }

    @Override
    public void requested(Connection connection, long id, long topologyVersion, WireReader request) {
        String action = request.readString();
        // A network thread may have been started by a request, whose caller must not pass to a peer's work.
        Thread.ofVirtual().inheritInheritableThreadLocals(false).start(() -> {
            ByteBuf reply;
            try {
                // Two nodes that are each catching up must not wait for one another.
                if (!action.equals(CatchUp.ACTION.name())) {
                    awaitTopology(topologyVersion);
                }
                reply = answer(served(action), connection.peer(), id, request);
            } catch (Throwable failure) {
                reply = reply(Outgoing.FAILURE, id, Codec.FAILURE, coded(action, failure));
            }
            connection.write(reply);
        });
    }

    private void awaitTopology(long version) {
        if (topologies.await(version, TOPOLOGY_WAIT).version() < version) {
            throw new CleaveException(
                    ErrorCode.UNAVAILABLE_SHARDS,
                    "%s does not have topology %d yet".formatted(topologies.localNode(), version));
        }
    }

    private <Q, A> ByteBuf answer(Served<Q, A> served, String sender, long id, WireReader request) throws IOException {
        A answer = served.handler.handle(served.action.request().read(request), sender);
        return reply(Outgoing.ANSWER, id, served.action.answer(), answer);
    }

    private <T> ByteBuf reply(byte kind, long id, Codec<T> codec, T value) {
        WireWriter out = Outgoing.start(kind, id, topologies.current().version());
        codec.write(out, value);
        return Frames.finish(out);
    }

    private Served<?, ?> served(String action) {
        Served<?, ?> served = byName.get(action);
        if (served == null) {
            throw new IllegalStateException("%s does not serve [%s]".formatted(topologies.localNode(), action));
        }
        return served;
    }

    private static CleaveException coded(String action, Throwable failure) {
        CleaveException coded = CleaveException.of(failure);
        if (coded.code() == ErrorCode.INTERNAL) {
            LOG.error("[{}] failed", action, failure);
        }
        return coded;
    }

    private record Served<Q, A>(Action<Q, A> action, Transport.Handler<Q, A> handler) {}
}
