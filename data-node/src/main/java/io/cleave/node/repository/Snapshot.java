package io.cleave.node.repository;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot's summary.
 *
 * @param id unlike the name, never reused
 * @param endMillis 0 while it is being taken
 * @param failure why it holds nothing, if it failed
 */
public record Snapshot(
        String name,
        String id,
        List<String> collections,
        int shards,
        boolean globalState,
        Map<String, Object> metadata,
        long startMillis,
        long endMillis,
        @Nullable String failure) {

    public Snapshot ended(int savedShards, @Nullable String failure) {
        return new Snapshot(
                name,
                id,
                collections,
                savedShards,
                globalState,
                metadata,
                startMillis,
                System.currentTimeMillis(),
                failure);
    }

    /** In Elasticsearch's words. */
    public String state() {
        if (endMillis == 0) {
            return "IN_PROGRESS";
        }
        return failure == null ? "SUCCESS" : "FAILED";
    }
}
