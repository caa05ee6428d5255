package io.cleave.model.topology;

import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Where a collection that is being restored comes from. It is a topology entry until all the shards are made.
 *
 * @param snapshotId unlike the snapshot's name, never reused
 * @param collection the name that the collection has in the snapshot
 * @param joins the aliases and the data stream, all in use, that it joins once it is made, so that their searches never
 *     wait for it
 */
public record Restore(
        String repository,
        String snapshot,
        String snapshotId,
        String collection,
        Map<String, Map<String, Object>> joins) {
    private static final String PREFIX = "restore/";

    public static String keyOf(String collectionId) {
        return PREFIX + collectionId;
    }

    public static @Nullable Restore of(Topology topology, String collectionId) {
        Map<String, Object> entry = topology.entries().get(keyOf(collectionId));
        return entry == null ? null : from(entry);
    }

    /** By the id of the collection that is being made. */
    public static Map<String, Restore> allIn(Topology topology) {
        return Entries.under(topology, PREFIX).entrySet().stream()
                .collect(Collectors.toMap(Map.Entry::getKey, entry -> from(entry.getValue())));
    }

    @SuppressWarnings("unchecked") // toEntry wrote it.
    private static Restore from(Map<String, Object> entry) {
        return new Restore(
                String.valueOf(entry.get("repository")),
                String.valueOf(entry.get("snapshot")),
                String.valueOf(entry.get("snapshotId")),
                String.valueOf(entry.get("collection")),
                (Map<String, Map<String, Object>>) entry.getOrDefault("joins", Map.of()));
    }

    public Restore joining(Map<String, Map<String, Object>> aliases) {
        return new Restore(repository, snapshot, snapshotId, collection, aliases);
    }

    public Map<String, Object> toEntry() {
        return new TreeMap<>(Map.of(
                "repository",
                repository,
                "snapshot",
                snapshot,
                "snapshotId",
                snapshotId,
                "collection",
                collection,
                "joins",
                joins));
    }
}
