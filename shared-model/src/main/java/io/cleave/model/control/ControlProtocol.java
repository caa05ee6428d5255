package io.cleave.model.control;

import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.Levels;
import io.cleave.model.topology.Node;
import io.cleave.model.topology.Topology;
import io.cleave.model.topology.TopologyChange;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The calls that a node makes to the control plane. Each is a POST of JSON, with the cluster secret as its bearer token
 * and the two headers named here. Any status but 200 carries a {@link Failure}.
 */
public final class ControlProtocol {
    /** The {@link Levels} that the node speaks. */
    public static final String LEVELS_HEADER = "Cleave-Levels";

    /** The node's name, encoded as in a URL. */
    public static final String NODE_HEADER = "Cleave-Node";

    /** {@link Watch} gives {@link Update}, as soon as there is a newer version or after {@link #WATCH_WAIT}. */
    public static final String WATCH_PATH = "/internal/watch";
    /** {@link Report} gives {@link Receipt}. A node sends one when a core changes, and every {@link #HEARTBEAT}. */
    public static final String REPORT_PATH = "/internal/report";
    /** {@link Edits} gives {@link Committed}. */
    public static final String EDIT_PATH = "/internal/edit";
    /** {@link Offer} gives true. A node sends one when a report is refused as {@link ErrorCode#DATABASE_BEHIND}. */
    public static final String OFFER_PATH = "/internal/offer";
    /** A {@link CoreId} gives {@link Explanation}. */
    public static final String EXPLAIN_PATH = "/internal/explain";

    public static final Duration HEARTBEAT = Duration.ofMillis(500);
    public static final Duration WATCH_WAIT = Duration.ofSeconds(10);

    private ControlProtocol() {}

    /** Where a node's topology stands. The control plane refuses one that is not an ancestor of its own. */
    public record Watch(String clusterId, long version, String hash) {
        public static Watch of(Topology topology) {
            return new Watch(topology.clusterId(), topology.version(), topology.hash());
        }
    }

    /** The changes since the watched version or, for a node that is new or far behind, the whole topology. */
    public record Update(@Nullable Topology snapshot, List<TopologyChange> changes) {}

    /**
     * Registers a node, keeps it live and tells of its cores.
     *
     * @param bootId new for each start of the process
     * @param sequence rises within one boot, so that a late report is dropped
     * @param complete whether {@code cores} holds all of the node's cores, and not only those that changed
     */
    public record Report(
            Node node,
            Stage stage,
            Watch topology,
            String bootId,
            long sequence,
            boolean complete,
            List<CoreReport> cores,
            List<CoreId> removedCores,
            long diskFreeBytes,
            long diskTotalBytes,
            Vitals vitals) {}

    /** How far a node is from stopping. */
    public enum Stage {
        RUNNING,
        /** Still serves, and asks that other copies lead its shards. */
        LEAVING,
        GONE
    }

    /**
     * The answer to a report.
     *
     * @param wantsComplete whether the control plane holds no complete report from this boot
     * @param mayStop whether a leaving node leads no shard that another node could take over
     */
    public record Receipt(boolean wantsComplete, boolean mayStop) {}

    /** A node's whole topology, and the hashes of its recent ancestors by version, for an operator to adopt. */
    public record Offer(String node, Topology topology, Map<Long, String> ancestors) {}

    /**
     * Edits that commit together or not at all, and once however often they are sent.
     *
     * @param id the same in each try
     * @param topology the sender's before its first try, so only a later version can hold the edits
     */
    public record Edits(String id, Watch topology, List<Edit> edits) {}

    /** A topology version that holds the edits. */
    public record Committed(long version) {}

    /** By node, what the placement rules hold against one more copy of a shard there. */
    public record Explanation(Map<String, List<Objection>> nodes) {}

    public record Objection(String rule, String reason) {}

    public record Failure(ErrorCode code, String reason) {}
}
