package io.cleave.node.cluster.transport;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.support.wire.Codec;
import io.cleave.model.topology.Node;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.Topologies;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * Asks a few nodes, twice a second, whether they can be reached. From all nodes' answers the control plane can tell a
 * node that is cut off from its peers, which its heartbeats do not show. The work does not grow with the cluster.
 */
final class PeerProbes {
    /** Answered on the network thread, so that load on the peer does not look like a broken network. */
    static final Action<Boolean, Boolean> ACTION = Action.unmetered("transport/probe", Codec.BOOLEAN, Codec.BOOLEAN);

    static final Duration INTERVAL = Duration.ofMillis(500);
    private static final Duration TIMEOUT = Duration.ofMillis(1500);
    private static final int NEIGHBOURS_ON_EACH_SIDE = 2;

    private final Topologies topologies;
    private final Function<Node, Connection> dialler;
    private final Map<String, Boolean> results;
    private final Map<String, Connection> connections = new HashMap<>();
    private final Set<String> awaited = ConcurrentHashMap.newKeySet();

    PeerProbes(Topologies topologies, Function<Node, Connection> dialler, Map<String, Boolean> results) {
        this.topologies = topologies;
        this.dialler = dialler;
        this.results = results;
    }

    /** The nodes next to this one in a ring of all names. Those that are not live count too, or they could never return. */
    static Set<String> neighbours(String node, Collection<String> all) {
        List<String> ring = all.stream().sorted().toList();
        int own = ring.indexOf(node);
        Set<String> neighbours = new HashSet<>();
        for (int step = -NEIGHBOURS_ON_EACH_SIDE; own >= 0 && step <= NEIGHBOURS_ON_EACH_SIDE; step++) {
            neighbours.add(ring.get(Math.floorMod(own + step, ring.size())));
        }
        neighbours.remove(node);
        return neighbours;
    }

    /** One thread at a time may call it. It never blocks. */
    void probe() {
        Topology topology = topologies.current();
        Set<String> neighbours =
                neighbours(topologies.localNode(), topology.nodes().keySet());
        results.keySet().retainAll(neighbours);
        connections.forEach((peer, connection) -> {
            if (!neighbours.contains(peer)) {
                connection.close("it is no longer probed");
            }
        });
        connections.values().removeIf(Connection::isClosed);
        for (String peer : neighbours) {
            if (awaited.add(peer)) {
                Connection connection = connections.computeIfAbsent(
                        peer, _ -> dialler.apply(requireNonNull(topology.nodes().get(peer))));
                var _ = connection
                        .call(Outgoing.of(ACTION, true, topology.version()), TIMEOUT)
                        .whenComplete((_, failure) -> {
                            results.put(peer, failure == null);
                            if (failure != null) {
                                // A new connection shows a mended network sooner than TCP's own retries would.
                                connection.close("its probe failed");
                            }
                            awaited.remove(peer);
                        });
            }
        }
    }
}
