package io.cleave.control.placement;

import io.cleave.model.hash.HashRange;
import io.cleave.model.hash.HashSpread;
import io.cleave.model.topology.DocumentCollection;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Shards of its own for one routing value.
 *
 * @param ownShards how many; null for one or, if {@code allShards} is given, for its share of those
 * @param allShards the collection's number afterwards; null to leave the shards that do not hold the value as they are
 * @param nodes the only ones on which to build its shards; empty for any
 */
public record Isolation(
        String routing,
        @Nullable Integer ownShards,
        @Nullable Integer allShards,
        List<String> nodes) {
    HashRange value() {
        return HashRange.ofRouting(routing);
    }

    /** The ranges of the whole collection afterwards. */
    List<HashRange> ranges(DocumentCollection collection, HashSpread bytes) {
        HashRange value = value();
        List<HashRange> sides = new ArrayList<>();
        if (value.first() > HashRange.ALL.first()) {
            sides.add(new HashRange(HashRange.ALL.first(), value.first() - 1));
        }
        if (value.last() < HashRange.ALL.last()) {
            sides.add(new HashRange(value.last() + 1, HashRange.ALL.last()));
        }
        int own = ownShards(collection, bytes, sides.size());
        Stream<HashRange> others = allShards == null
                ? sides.stream()
                        .flatMap(side -> collection.overlapping(side).stream()
                                .map(shard -> shard.range().intersection(side)))
                : divide(sides, allShards - own, bytes);
        List<HashRange> ranges = Stream.concat(others, pieces(own))
                .sorted(Comparator.comparingLong(HashRange::first))
                .toList();
        if (ranges.size() > DocumentCollection.MAX_SHARDS) {
            throw Refusal.of("[%s] would have %d shards, and may have %d"
                    .formatted(collection.name(), ranges.size(), DocumentCollection.MAX_SHARDS));
        }
        return ranges;
    }

    private int ownShards(DocumentCollection collection, HashSpread bytes, int sides) {
        boolean whole = collection.definition().needsWholeRoutingValues();
        if (whole && ownShards != null && ownShards > 1) {
            throw Refusal.of(
                    "[%s] has a join field, so each routing value must stay on one shard".formatted(collection.name()));
        }
        int least = ownShards == null ? 1 : ownShards;
        if (allShards != null && allShards < least + sides) {
            throw Refusal.of("[num_shards] must be at least %d: the values before and after [%s] need shards too"
                    .formatted(least + sides, routing));
        }
        if (allShards == null || ownShards != null || whole) {
            return least;
        }
        double share = (double) bytes.weightIn(value()) / Math.max(1, bytes.weightIn(HashRange.ALL));
        return Math.clamp(Math.round(allShards * share), 1, allShards - sides);
    }

    private static Stream<HashRange> divide(List<HashRange> sides, int shards, HashSpread bytes) {
        double before = (double) bytes.weightIn(sides.getFirst());
        double after = (double) bytes.weightIn(sides.getLast());
        int first = sides.size() == 1
                ? shards
                : Math.clamp(Math.round(shards * before / Math.max(1, before + after)), 1, shards - 1);
        return Stream.concat(
                bytes.split(sides.getFirst(), first).stream(),
                sides.size() == 1 ? Stream.empty() : bytes.split(sides.getLast(), shards - first).stream());
    }

    /** Ids hash evenly. */
    private Stream<HashRange> pieces(int count) {
        HashRange value = value();
        long ids = value.last() - value.first() + 1;
        return LongStream.range(0, count)
                .mapToObj(piece -> new HashRange(
                        value.first() + ids * piece / count, value.first() + (ids * (piece + 1) / count - 1)));
    }
}
