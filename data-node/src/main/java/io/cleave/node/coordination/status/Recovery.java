package io.cleave.node.coordination.status;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.cleave.model.control.CoreReport;
import io.cleave.model.control.CoreReport.Phase;
import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.Restore;
import io.cleave.model.topology.Shard;
import io.cleave.model.topology.Topology;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The last time that a core was made or opened.
 *
 * @param source the node of the primary that a replica took its data from
 * @param stopMillis 0 while it lasts
 */
public record Recovery(Type type, @Nullable String source, long startMillis, long stopMillis) {
    /** Where the data came from, in Elasticsearch's words. */
    public enum Type {
        EMPTY_STORE,
        EXISTING_STORE,
        PEER,
        SNAPSHOT,
        LOCAL_SHARDS
    }

    /** What a core's recovery is once it has made this report, given what it was. */
    static @Nullable Recovery after(
            @Nullable Recovery last, CoreReport report, Topology topology, String node, long now) {
        Shard shard = topology.shard(report.core());
        if (shard == null) {
            return null;
        }
        boolean unfinished =
                Set.of(Phase.STARTING, Phase.FOLLOWING, Phase.FAILED).contains(report.phase());
        Recovery current = last == null || (last.isDone() && report.phase() == Phase.STARTING)
                ? begin(topology, report.core(), shard, node, now)
                : last;
        return unfinished || current.isDone()
                ? current
                : new Recovery(current.type, current.source, current.startMillis, now);
    }

    private static Recovery begin(Topology topology, CoreId core, Shard shard, String node, long now) {
        if (!shard.primary().equals(node)) {
            return new Recovery(Type.PEER, shard.primary(), now, 0);
        }
        Type type = switch (shard.state()) {
            case ACTIVE, RETIRED -> Type.EXISTING_STORE;
            case BUILDING -> Type.LOCAL_SHARDS;
            case CREATING ->
                Restore.of(topology, core.collectionId()) != null
                        ? Type.SNAPSHOT
                        : topology.collection(core.collectionId()).copyOf() != null
                                ? Type.LOCAL_SHARDS
                                : Type.EMPTY_STORE;
        };
        return new Recovery(type, null, now, 0);
    }

    @JsonIgnore
    public boolean isDone() {
        return stopMillis > 0;
    }

    public long millis() {
        return (isDone() ? stopMillis : System.currentTimeMillis()) - startMillis;
    }
}
