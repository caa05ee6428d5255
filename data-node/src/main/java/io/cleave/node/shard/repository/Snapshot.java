package io.cleave.node.shard.repository;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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
        List<String> dataStreams,
        int shards,
        boolean globalState,
        Map<String, Object> metadata,
        long startMillis,
        long endMillis,
        @Nullable String failure) {

    public Snapshot {
        // A stored summary need not list any.
        dataStreams = Objects.requireNonNullElse(dataStreams, List.of());
    }

    public Snapshot succeeded(Contents contents) {
        int saved = contents.collections().values().stream()
                .mapToInt(collection -> collection.shards().size())
                .sum();
        return new Snapshot(
                name,
                id,
                List.copyOf(contents.collections().keySet()),
                dataStreams,
                saved,
                globalState,
                metadata,
                startMillis,
                System.currentTimeMillis(),
                null);
    }

    public Snapshot failed(String reason, Instant end) {
        return new Snapshot(
                name,
                id,
                collections,
                dataStreams,
                shards,
                globalState,
                metadata,
                startMillis,
                Math.max(startMillis, end.toEpochMilli()),
                reason);
    }

    public boolean isRunning() {
        return endMillis == 0;
    }

    /** In Elasticsearch's words. */
    public String state() {
        if (isRunning()) {
            return "IN_PROGRESS";
        }
        return failure == null ? "SUCCESS" : "FAILED";
    }
}
