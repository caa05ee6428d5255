package io.cleave.control.decision;

import io.cleave.control.operation.Goal;
import io.cleave.control.placement.ShardSizes;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.units.ByteSize;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Says when a collection with a size cap should be resharded. It splits at the cap into shards three quarters full, and
 * merges only into shards at most half full, so neither step calls for the other.
 */
final class SizeKeeper {
    record Advice(Goal.Shards goal, String reason) {}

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
            String reason = "a shard of [%s] holds %s, and index.size_cap is %s"
                    .formatted(collection.name(), ByteSize.format(sizes.largest()), ByteSize.format(cap));
            return split(sizes, shards, Math.max(1, cap / 4 * 3)).map(goal -> new Advice(goal, reason));
        }
        // Only a collection that has shrunk is merged: one that was given its shards ahead of its data keeps them.
        int fewer = sizes.total() < 0.75 * peak.bytes()
                ? sizes.fewestUnder(cap / 2, 1).orElse(shards)
                : shards;
        return fewer < shards
                ? Optional.of(new Advice(
                        new Goal.Shards(fewer, null, null),
                        "[%s] has shrunk from %s to %s, and index.size_cap is %s"
                                .formatted(
                                        collection.name(),
                                        ByteSize.format(peak.bytes()),
                                        ByteSize.format(sizes.total()),
                                        ByteSize.format(cap))))
                : Optional.empty();
    }

    private static Optional<Goal.Shards> split(ShardSizes sizes, int shards, long fill) {
        if (sizes.fewestUnder(fill, shards).isPresent()) {
            return Optional.of(new Goal.Shards(shards, fill, null));
        }
        // A routing value that may not be cut is too large for any layout. The count follows the total, or it would be
        // split without end.
        int more = Math.clamp(Math.ceilDiv(sizes.total(), fill), 1, DocumentCollection.MAX_SHARDS);
        return more > shards ? Optional.of(new Goal.Shards(more, null, null)) : Optional.empty();
    }
}
