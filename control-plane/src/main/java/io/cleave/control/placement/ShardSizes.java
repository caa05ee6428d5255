package io.cleave.control.placement;

import io.cleave.model.hash.HashRange;
import io.cleave.model.hash.HashSpread;
import io.cleave.model.topology.DocumentCollection;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Estimates the live bytes of any range of a collection, from its shards' sizes and their samples of its hashes. */
public final class ShardSizes {
    private final List<HashSpread.Part> parts;
    private final boolean cutsValues;
    // Made on demand: the autopilot asks for the totals far more often than for a range.
    private @Nullable HashSpread spread;

    public ShardSizes(PlanInput survey, DocumentCollection collection) {
        cutsValues = !collection.definition().needsWholeRoutingValues();
        parts = collection.owners().stream()
                .map(shard -> new HashSpread.Part(
                        shard.range(),
                        survey.size(collection, shard).liveBytes(),
                        survey.usage().hashQuantiles(shard.primary(), collection.coreOf(shard))))
                .toList();
    }

    public long total() {
        return parts.stream().mapToLong(HashSpread.Part::weight).sum();
    }

    public long largest() {
        return parts.stream().mapToLong(HashSpread.Part::weight).max().orElseThrow();
    }

    /** The fewest shards, and at least this many, that each fit under the cap. */
    public OptionalInt fewestUnder(long cap, int atLeast) {
        int fewest = Math.clamp(Math.ceilDiv(total(), Math.max(1, cap)), atLeast, DocumentCollection.MAX_SHARDS);
        if (fits(fewest, cap)) {
            return OptionalInt.of(fewest);
        }
        // A routing value that may not be cut can outgrow any cap, and trying every count to learn so would take
        // seconds.
        return fits(DocumentCollection.MAX_SHARDS, cap)
                ? IntStream.rangeClosed(fewest + 1, DocumentCollection.MAX_SHARDS)
                        .filter(count -> fits(count, cap))
                        .findFirst()
                : OptionalInt.empty();
    }

    private boolean fits(int count, long cap) {
        return (count == parts.size() && largest() <= cap)
                || split(count).stream().allMatch(range -> in(range) <= cap);
    }

    List<HashRange> split(int count) {
        return spread().split(count);
    }

    public long in(HashRange range) {
        return spread().weightIn(range);
    }

    HashSpread spread() {
        if (spread == null) {
            spread = new HashSpread(parts, cutsValues);
        }
        return spread;
    }
}
