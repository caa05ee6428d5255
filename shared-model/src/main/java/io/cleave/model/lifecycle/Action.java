package io.cleave.model.lifecycle;

import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a step of a policy does. */
public sealed interface Action {
    /** The actions, in the order that they run within a phase. Shards merge before they move, by hard links. */
    enum Kind {
        SET_PRIORITY,
        ROLLOVER,
        READONLY,
        SHRINK,
        ALLOCATE,
        FORCEMERGE,
        DELETE,
        /** Ends every phase, so that one without actions has a step too. */
        COMPLETE;

        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    record Rollover(RolloverConditions conditions) implements Action {}

    /** Merges to this many shards, or else to the fewest that are each within a size. */
    record Shrink(int shards, @Nullable Long shardBytes) implements Action {}

    /** Changes settings, and perhaps the number of replicas. It is done once the cores are where those allow. */
    record Configure(Map<String, String> settings, @Nullable Integer replicas, boolean moves) implements Action {}

    record ForceMerge(int segments) implements Action {}

    record Delete() implements Action {}

    record Complete() implements Action {}
}
