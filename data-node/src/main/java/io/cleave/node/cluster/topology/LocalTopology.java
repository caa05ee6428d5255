package io.cleave.node.cluster.topology;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.memory.Heap;
import io.cleave.model.control.ControlProtocol;
import io.cleave.model.control.ControlProtocol.Update;
import io.cleave.model.control.ControlProtocol.Watch;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.Levels;
import io.cleave.model.topology.Node;
import io.cleave.model.topology.RecentChanges;
import io.cleave.model.topology.Topology;
import io.cleave.model.topology.TopologyChange;
import io.cleave.node.cluster.concurrent.Signal;
import io.cleave.node.cluster.config.NodeFolder;
import io.cleave.node.cluster.config.NodeProperties;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** The topology that this node holds. It only ever moves to a descendant, whether the control plane or a peer sent it. */
@Component
public final class LocalTopology implements Topologies {
    private static final Logger LOG = LoggerFactory.getLogger(LocalTopology.class);
    private static final RecentChanges NO_CHANGES = new RecentChanges(16, Heap.RECENT_TOPOLOGIES);

    private final String name;
    private final String folderId;

    /** Held from the check of an update until its listeners have run, so that they see versions in order. */
    private final ReentrantLock changing = new ReentrantLock();

    private final TopologyFile file;
    private final List<Consumer<Topology>> listeners = new CopyOnWriteArrayList<>();
    private RecentChanges recentChanges = NO_CHANGES;

    private final Signal advanced = new Signal();
    private volatile Lineage lineage;

    public LocalTopology(NodeProperties properties, NodeFolder folder) throws IOException {
        name = properties.node().name();
        folderId = folder.id();
        file = new TopologyFile(folder.path().resolve("topology"));
        lineage = file.load();
        Levels.OWN.requireLevelOf(lineage.topology(), name);
        for (Node node : lineage.topology().nodes().values()) {
            if (node.folderId().equals(folderId) && !node.name().equals(name)) {
                throw new IllegalStateException(
                        "The folder %s belongs to the node %s, not to %s".formatted(folder.path(), node.name(), name));
            }
        }
    }

    @Override
    public String localNode() {
        return name;
    }

    public String folderId() {
        return folderId;
    }

    @Override
    public Topology current() {
        return lineage.topology();
    }

    @Override
    public void onChange(Consumer<Topology> listener) {
        changing.lock();
        try {
            listeners.add(listener);
            listener.accept(current());
        } finally {
            changing.unlock();
        }
    }

    @Override
    public Topology await(long version, Duration timeout) {
        if (current().version() < version) {
            advanced.await(() -> current().version() >= version, Deadline.after(timeout));
        }
        return current();
    }

    ControlProtocol.Offer offer() {
        Lineage held = lineage;
        return new ControlProtocol.Offer(name, held.topology(), held.ancestors());
    }

    /** What takes a peer from its version to this node's. It is refused unless the peer's is a known ancestor. */
    public Update since(Watch peer) {
        changing.lock();
        try {
            if (peer.version() >= current().version()) {
                return new Update(null, List.of());
            }
            if (!lineage.descendsFrom(peer.version(), peer.hash())) {
                throw refusal("%s cannot show that its topology %d descends from %d (%s)"
                        .formatted(name, current().version(), peer.version(), peer.hash()));
            }
            List<TopologyChange> changes =
                    recentChanges.between(peer.version(), current().version());
            return changes != null ? new Update(null, changes) : new Update(current(), List.of());
        } finally {
            changing.unlock();
        }
    }

    /**
     * Stores and then shows what is new in an update.
     *
     * @param asked the version that the update answers, from which its sender vouches that a snapshot descends
     * @throws CleaveException if the update does not descend from this node's topology; nothing is then applied
     */
    public void accept(Watch asked, Update update) throws IOException {
        changing.lock();
        try {
            Topology snapshot = update.snapshot();
            if (snapshot != null && asked.equals(Watch.of(current()))) {
                acceptSnapshot(snapshot);
            }
            acceptChanges(after(current().version(), update.changes()));
        } finally {
            changing.unlock();
        }
    }

    private void acceptSnapshot(Topology snapshot) throws IOException {
        Topology own = current();
        if (own.version() == 0) {
            Node namesake = snapshot.nodes().get(name);
            if (namesake != null && !namesake.folderId().equals(folderId)) {
                throw refusal("the cluster knows a node %s with another folder".formatted(name));
            }
        } else if (!snapshot.clusterId().equals(own.clusterId()) || snapshot.version() <= own.version()) {
            throw refusal("topology %d of cluster %s does not descend from %d of cluster %s"
                    .formatted(snapshot.version(), snapshot.clusterId(), own.version(), own.clusterId()));
        }
        Lineage next = lineage.followedBy(snapshot);
        file.replace(next);
        recentChanges = NO_CHANGES;
        show(next);
    }

    private void acceptChanges(List<TopologyChange> changes) throws IOException {
        if (changes.isEmpty()) {
            return;
        }
        Lineage next = lineage;
        try {
            for (TopologyChange change : changes) {
                next = next.apply(change);
            }
        } catch (IllegalArgumentException foreign) {
            throw refusal(String.valueOf(foreign.getMessage()));
        }
        file.append(changes, next);
        recentChanges = recentChanges.plus(changes);
        show(next);
    }

    private void show(Lineage next) {
        lineage = next;
        for (Consumer<Topology> listener : listeners) {
            try {
                listener.accept(next.topology());
            } catch (RuntimeException failure) {
                LOG.error("A listener failed on topology {}", next.topology().version(), failure);
            }
        }
        advanced.raise();
    }

    private static List<TopologyChange> after(long version, Collection<TopologyChange> changes) {
        return changes.stream().filter(change -> change.version() > version).toList();
    }

    private static CleaveException refusal(String reason) {
        return new CleaveException(ErrorCode.ILLEGAL_ARGUMENT, reason);
    }
}
