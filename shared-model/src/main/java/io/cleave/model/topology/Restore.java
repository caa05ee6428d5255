package io.cleave.model.topology;

import io.cleave.model.definition.AliasOptions;
import java.util.Map;
import java.util.TreeMap;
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
        String repository, String snapshot, String snapshotId, String collection, Map<String, AliasOptions> joins) {
    private static final EntryType<Restore> ENTRIES = new EntryType<>("restore/", (_, entry) -> from(entry));

    public static String keyOf(String collectionId) {
        return ENTRIES.key(collectionId);
    }

    public static @Nullable Restore of(Topology topology, String collectionId) {
        return ENTRIES.named(topology, collectionId);
    }

    /** By the id of the collection that is being made. */
    public static Map<String, Restore> allIn(Topology topology) {
        return ENTRIES.all(topology);
    }

    @SuppressWarnings("unchecked") // toEntry wrote it.
    private static Restore from(Map<String, Object> entry) {
        Map<String, AliasOptions> joins = new TreeMap<>();
        ((Map<String, Map<String, Object>>) entry.getOrDefault("joins", Map.of()))
                .forEach((alias, json) -> joins.put(alias, AliasOptions.fromJson(json)));
        return new Restore(
                String.valueOf(entry.get("repository")),
                String.valueOf(entry.get("snapshot")),
                String.valueOf(entry.get("snapshotId")),
                String.valueOf(entry.get("collection")),
                joins);
    }

    public Restore joining(Map<String, AliasOptions> aliases) {
        return new Restore(repository, snapshot, snapshotId, collection, aliases);
    }

    public Map<String, Object> toEntry() {
        Map<String, Object> stored = new TreeMap<>();
        joins.forEach((alias, options) -> stored.put(alias, options.toJson()));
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
                stored));
    }
}
