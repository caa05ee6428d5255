package io.cleave.node.cluster.transport;

import io.cleave.engine.support.concurrent.Futures;
import io.cleave.model.control.ControlProtocol.Update;
import io.cleave.model.control.ControlProtocol.Watch;
import io.cleave.node.cluster.topology.LocalTopology;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.apache.lucene.util.BytesRef;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gets a newer topology from the peer that has it, over the connection on which it showed, and so needs no address. */
final class CatchUp {
    static final Action<Watch, Update> ACTION =
            Action.unmetered("topology/since", JsonCodec.of(Watch.class), JsonCodec.of(Update.class));

    private static final Logger LOG = LoggerFactory.getLogger(CatchUp.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(5);
    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofSeconds(1);

    private final LocalTopology topologies;
    /** The newest version seen of each peer that is being asked. */
    private final Map<String, Long> asking = new ConcurrentHashMap<>();

    CatchUp(LocalTopology topologies) {
        this.topologies = topologies;
    }

    void sawVersion(Connection connection, long version) {
        if (version > topologies.current().version()) {
            asking.compute(connection.peer(), (_, seen) -> {
                if (seen == null) {
                    Thread.startVirtualThread(() -> ask(connection));
                }
                return seen == null ? version : Math.max(seen, version);
            });
        }
    }

    private void ask(Connection connection) {
        try {
            while (isBehind(connection.peer())) {
                Watch own = Watch.of(topologies.current());
                BytesRef answer = Futures.await(connection.call(Outgoing.of(ACTION, own, own.version()), TIMEOUT));
                topologies.accept(own, Connection.decode(ACTION, answer));
            }
        } catch (IOException | RuntimeException failure) {
            LOG.warn("Could not take the topology of {}: {}", connection.peer(), failure.getMessage());
            if (!connection.isClosed()) {
                LockSupport.parkNanos(PAUSE_AFTER_FAILURE.toNanos());
            }
            asking.remove(connection.peer());
        }
    }

    /** Ends the asking, in the same step, if not. */
    private boolean isBehind(String peer) {
        return asking.computeIfPresent(
                        peer, (_, seen) -> seen > topologies.current().version() ? seen : null)
                != null;
    }
}
