package io.cleave.node.cluster.transport;

import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.engine.support.memory.RequestMemory;
import io.cleave.engine.support.wire.Codec;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.node.cluster.topology.LocalTopology;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The actions that this node serves. */
final class Handlers implements Connection.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(Handlers.class);
    private static final Duration TOPOLOGY_WAIT = Duration.ofSeconds(10);

    private final Map<String, Served<?, ?>> byName = new ConcurrentHashMap<>();
    private final LocalTopology topologies;
    private final CatchUp catchUp;
    private final RequestMemory memory;

    Handlers(LocalTopology topologies, RequestMemory memory) {
        this.memory = memory;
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
            MemoryAccount account =
                    action.metering() == Action.Metering.NOTHING ? MemoryAccount.UNMETERED : MemoryAccount.current();
            return account.run(
                    () -> ((Served<Q, A>) served(action.name())).handler.handle(request, topologies.localNode()));
        } catch (Throwable failure) {
            throw coded(action.name(), failure);
        }
    }

    @Override
    public void sawVersion(Connection connection, long topologyVersion) {
        catchUp.sawVersion(connection, topologyVersion);
    }

    @Override
    public Connection.@Nullable Incoming admit(
            Connection connection, long id, long topologyVersion, WireReader head, int length) {
        String action = head.readString();
        String user = head.readOptional(WireReader::readString);
        Exchange exchange = new Exchange(
                connection, id, topologyVersion, action, user == null ? MemoryAccount.UNMETERED : memory.open(user));
        try {
            exchange.work.charge(length);
            return exchange;
        } catch (CleaveException refusal) {
            exchange.fail(refusal);
            return null;
        }
    }

    /** One request of a peer, from its head to its answer. */
    private final class Exchange implements Connection.Incoming {
        private final Connection connection;
        private final long id;
        private final long topologyVersion;
        private final String action;
        /** Holds the answer until it is sent, and the work until then. */
        private final MemoryAccount account;

        private final MemoryAccount work;

        Exchange(Connection connection, long id, long topologyVersion, String action, MemoryAccount account) {
            this.connection = connection;
            this.id = id;
            this.topologyVersion = topologyVersion;
            this.action = action;
            this.account = account;
            this.work = account.step();
        }

        @Override
        public void arrived(WireReader frame) {
            if (action.equals(PeerProbes.ACTION.name())) {
                reply(account, Outgoing.ANSWER, Codec.BOOLEAN, true);
                return;
            }
            Connection.skipStart(frame).readString();
            frame.readOptional(WireReader::readString);
            // A network thread may have been started by a request, whose caller must not pass to a peer's work.
            Thread.ofVirtual().inheritInheritableThreadLocals(false).start(() -> {
                try {
                    // Two nodes that are each catching up must not wait for one another.
                    if (!action.equals(CatchUp.ACTION.name())) {
                        awaitTopology(topologyVersion);
                    }
                    answer(served(action), frame);
                } catch (Throwable failure) {
                    fail(coded(action, failure));
                }
            });
        }

        @Override
        public void abandoned() {
            account.close();
        }

        private <Q, A> void answer(Served<Q, A> served, WireReader request) throws IOException {
            A answer =
                    work.run(() -> served.handler.handle(served.action.request().read(request), connection.peer()));
            reply(served.action.payerOfAnswer(account), Outgoing.ANSWER, served.action.answer(), answer);
        }

        void fail(CleaveException failure) {
            reply(MemoryAccount.UNMETERED, Outgoing.FAILURE, Codec.FAILURE, failure);
        }

        private <T> void reply(MemoryAccount payer, byte kind, Codec<T> codec, T value) {
            WireWriter out =
                    Outgoing.start(payer, kind, id, topologies.current().version());
            codec.write(out, value);
            ByteBuf frame = Frames.finish(out);
            work.close();
            connection.write(frame, account);
        }
    }

    private void awaitTopology(long version) {
        if (topologies.await(version, TOPOLOGY_WAIT).version() < version) {
            throw new CleaveException(
                    ErrorCode.UNAVAILABLE_SHARDS,
                    "%s does not have topology %d yet".formatted(topologies.localNode(), version));
        }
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
