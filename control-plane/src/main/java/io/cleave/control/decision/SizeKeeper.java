package io.cleave.control.decision;

import io.cleave.control.placement.ByteSizes;
import io.cleave.control.placement.ShardSizes;
import io.cleave.model.topology.DocumentCollection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Says when a collection with a size cap should be resharded. It splits at the cap into shards three quarters full, and
 * merges only into shards at most half full, so neither step calls for the other.
 */
final class SizeKeeper {
    record Advice(int shards, String reason) {}

    /** The most that a collection has held with this many shards. */
    private record Peak(int shards, long bytes) {}

    private final Map<String, Peak> peaks = new HashMap<>();

    void retain(Set<String> collectionIds) {
        peaks.keySet().removeIf(id -> !collectionIds.contains(id));
    }

    Optional<Advice> advise(DocumentCollection collection, ShardSizes sizes, long cap) {
        int shards = collection.owners().size();
        Peak peak = peaks.merge(
                collection.id(),
                new Peak(shards, sizes.total()),
                (old, now) -> old.shards() == shards && old.bytes() > now.bytes() ? old : now);
        if (sizes.largest() > cap) {
            // Counted from the total: a shard that one routing value fills would be split without end.
            int more = (int) Math.min(DocumentCollection.MAX_SHARDS, Math.ceil(sizes.total() / (0.75 * cap)));
            return more > shards
                    ? Optional.of(new Advice(
                            more,
                            "a shard of [%s] holds %s, and index.size_cap is %s"
                                    .formatted(
                                            collection.name(),
                                            ByteSizes.format(sizes.largest()),
                                            ByteSizes.format(cap))))
                    : Optional.empty();
        }
        // Only a collection that has shrunk is merged: one that was given its shards ahead of its data keeps them.
        int fewer = sizes.total() < 0.75 * peak.bytes()
                ? sizes.fewestUnder(cap / 2, 1).orElse(shards)
                : shards;
        return fewer < shards
                ? Optional.of(new Advice(
                        fewer,
                        "[%s] has shrunk from %s to %s, and index.size_cap is %s"
                                .formatted(
                                        collection.name(),
                                        ByteSizes.format(peak.bytes()),
                                        ByteSizes.format(sizes.total()),
                                        ByteSizes.format(cap))))
                : Optional.empty();
    }
}
