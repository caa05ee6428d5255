package io.cleave.node.rest.backup;

import io.cleave.engine.support.json.Json;
import io.cleave.node.shard.repository.Contents;
import io.cleave.node.shard.repository.Repository;
import io.cleave.node.shard.repository.Snapshot;
import java.util.LinkedHashMap;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.Stream;

/** A snapshot as {@code _status} shows it. Its files are known only once it has succeeded. */
final class SnapshotStatus {
    private SnapshotStatus() {}

    static Map<String, Object> of(Repository repository, Snapshot snapshot) {
        boolean succeeded = !snapshot.isRunning() && snapshot.failure() == null;
        Map<String, Contents.SavedCollection> saved =
                succeeded ? repository.contents(snapshot.id()).collections() : Map.of();
        LongSummaryStatistics files = saved.values().stream()
                .flatMap(collection -> collection.shards().stream())
                .flatMap(shard -> shard.files().stream())
                .mapToLong(Contents.SavedFile::length)
                .summaryStatistics();
        long end = snapshot.isRunning() ? System.currentTimeMillis() : snapshot.endMillis();
        return Json.object(
                "snapshot", snapshot.name(),
                "repository", repository.name(),
                "uuid", snapshot.id(),
                "state", snapshot.isRunning() ? "STARTED" : snapshot.state(),
                "include_global_state", snapshot.globalState(),
                "shards_stats", shards(snapshot, succeeded),
                "stats",
                        Json.object(
                                "incremental",
                                files(-1, -1),
                                "total",
                                succeeded ? files(files.getCount(), files.getSum()) : files(-1, -1),
                                "start_time_in_millis",
                                snapshot.startMillis(),
                                "time_in_millis",
                                end - snapshot.startMillis()),
                "indices", Map.of());
    }

    /** A snapshot is whole or it fails, so all of its shards are in one state. */
    private static Map<String, Object> shards(Snapshot snapshot, boolean succeeded) {
        Map<String, Object> counts = new LinkedHashMap<>();
        Stream.of("initializing", "started", "finalizing", "done", "failed").forEach(state -> counts.put(state, 0));
        counts.put(succeeded ? "done" : snapshot.isRunning() ? "started" : "failed", snapshot.shards());
        counts.put("total", snapshot.shards());
        return counts;
    }

    private static Map<String, Object> files(long count, long bytes) {
        return Json.object("file_count", count, "size_in_bytes", bytes);
    }
}
