package io.cleave.control.leader;

import io.cleave.control.placement.Refusal;
import io.cleave.control.store.Store;
import io.cleave.model.control.ControlProtocol.Watch;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.Topology;
import io.cleave.model.topology.TopologyChange;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks that a node's topology is an ancestor of the control plane's. */
public final class Lineage {
    /** Longer than a node waits between two calls, so that the doubt lasts as long as the node keeps calling. */
    private static final Duration DOUBT_LASTS = Duration.ofSeconds(30);

    private static final Logger log = LoggerFactory.getLogger(Lineage.class);

    private record Doubt(String reason, long raisedAt) {}

    private final Store store;
    private volatile @Nullable Doubt doubt;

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
            throw Refusal.of("the node belongs to cluster %s, and this control plane's database holds cluster %s"
                    .formatted(node.clusterId(), ours.clusterId()));
        }
        if (!hashOf(node.version(), published).equals(Optional.of(node.hash()))) {
            String reason =
                    "a node holds topology %d (%s), which is not an ancestor of the control plane's %d (%s): the database has lost changes, as after a restore"
                            .formatted(node.version(), node.hash(), ours.version(), ours.hash());
            if (doubt().isEmpty()) {
                log.error("{}; changing nothing while that node runs", reason);
            }
            doubt = new Doubt(reason, System.nanoTime());
            throw Refusal.of(reason);
        }
    }

    /** Present while the database is known to be behind a node. A failover decided from it could lose writes. */
    Optional<CleaveException> doubt() {
        return Optional.ofNullable(doubt)
                .filter(raised -> System.nanoTime() - raised.raisedAt() < DOUBT_LASTS.toNanos())
                .map(raised -> new CleaveException(ErrorCode.CONTROL_PLANE_UNAVAILABLE, raised.reason()));
    }

    private Optional<String> hashOf(long version, Published published) {
        Topology founding = Topology.founding(published.topology().clusterId());
        if (version == founding.version()) {
            return Optional.of(founding.hash());
        }
        TopologyChange recent = published.changes().get(version);
        return recent != null ? Optional.of(recent.hash()) : store.hashOf(version);
    }
}
