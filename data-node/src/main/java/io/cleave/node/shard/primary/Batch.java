package io.cleave.node.shard.primary;

import io.cleave.engine.schema.format.Key;
import io.cleave.model.load.Effort;
import io.cleave.model.topology.CoreId;
import io.cleave.node.cluster.load.LoadMeter;
import io.cleave.node.storage.document.Condition;
import io.cleave.node.storage.ledger.WriteId;
import java.util.List;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/**
 * One request's writes to one shard.
 *
 * @param history what became of the earlier attempts
 */
public record Batch(WriteId id, History history, String user, List<Item> items) {
    /** Charges the processor time that the batch took to its core, its user and its routing values. */
    void meter(LoadMeter meter, CoreId core, long nanos) {
        Effort effort = new Effort(0, nanos / 1000, 0, items.size());
        meter.share(
                core,
                user,
                effort,
                items.stream().<@Nullable String>map(Item::routing).toList());
    }

    public enum History {
        FIRST_ATTEMPT,
        REROUTED,
        /** A node went away while it had one of them. */
        LOST_A_NODE
    }

    /** Whether an earlier attempt may have been applied. */
    boolean retry() {
        return history != History.FIRST_ATTEMPT;
    }

    /**
     * One write.
     *
     * @param index its place in the whole request
     * @param madeId whether the coordinator made the id, so that no document can have it yet
     * @param source null to delete
     */
    public record Item(
            int index,
            Key key,
            boolean madeId,
            @Nullable String routing,
            @Nullable BytesRef source,
            Condition condition) {}
}
