package io.cleave.control.leader;

import io.cleave.control.placement.Refusal;
import io.cleave.control.store.Store;
import io.cleave.model.control.ControlProtocol.Offer;
import io.cleave.model.control.ControlProtocol.Watch;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.Topology;
import io.cleave.model.topology.TopologyChange;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks that a node's topology is an ancestor of the control plane's, and keeps the topologies that are not. */
public final class Lineage {
    /** Longer than a node waits between two calls, so that the doubt lasts as long as the node keeps calling. */
    private static final Duration DOUBT_LASTS = Duration.ofSeconds(15);

    private static final Logger log = LoggerFactory.getLogger(Lineage.class);

    private record Heard<T>(T value, long at) {
        Heard(T value) {
            this(value, System.nanoTime());
        }

        boolean isRecent() {
            return System.nanoTime() - at < DOUBT_LASTS.toNanos();
        }
    }

    private final Store store;
    private final Map<String, Heard<Offer>> offers = new ConcurrentHashMap<>();
    private volatile @Nullable Heard<String> doubt;

    Lineage(Store store) {
        this.store = store;
    }

    /** Refuses a node of another cluster, or of another history of this one. */
    public void requireAncestor(Watch node, Published published) {
        Topology ours = published.topology();
        if (node.version() == Topology.NONE.version()) {
            return;
        }
        if (!node.clusterId().equals(ours.clusterId())) {
            String reason = "a node belongs to cluster %s, and this control plane's database holds cluster %s"
                    .formatted(node.clusterId(), ours.clusterId());
            throw ours.collections().isEmpty() ? raiseDoubt(reason + ", which is empty") : Refusal.of(reason);
        }
        // Only an adoption leaves earlier versions without a hash.
        if (node.version() > ours.version()
                || hashOf(node.version(), published)
                        .filter(hash -> !hash.equals(node.hash()))
                        .isPresent()) {
            throw raiseDoubt(
                    "a node holds topology %d (%s), which is not an ancestor of the control plane's %d (%s): the database has lost changes, as after a restore"
                            .formatted(node.version(), node.hash(), ours.version(), ours.hash()));
        }
    }

    private CleaveException raiseDoubt(String cause) {
        String reason = cause + "; nothing changes until that node stops, or its topology is taken with action=ADOPT";
        if (doubt().isEmpty()) {
            log.error("{}", reason);
        }
        doubt = new Heard<>(reason);
        return new CleaveException(ErrorCode.DATABASE_BEHIND, reason);
    }

    /** Present while the database is known to be behind a node. A failover decided from it could lose writes. */
    public Optional<CleaveException> doubt() {
        return Optional.ofNullable(doubt)
                .filter(Heard::isRecent)
                .map(raised -> new CleaveException(ErrorCode.CONTROL_PLANE_UNAVAILABLE, raised.value()));
    }

    public void keep(Offer offer) {
        offers.put(offer.node(), new Heard<>(offer));
    }

    List<Offer> offers() {
        offers.values().removeIf(offer -> !offer.isRecent());
        return offers.values().stream().map(Heard::value).toList();
    }

    private Optional<String> hashOf(long version, Published published) {
        Topology founding = Topology.founding(published.topology().clusterId());
        if (version == founding.version()) {
            return Optional.of(founding.hash());
        }
        TopologyChange recent = published.changes().find(version);
        return recent != null ? Optional.of(recent.hash()) : store.hashOf(version);
    }
}
