package io.cleave.control.placement;

import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.HashRange;
import io.cleave.model.topology.Shard;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/** Estimates the live bytes of any range of a collection, taking them as evenly spread within each of its shards. */
public final class ShardSizes {
    private final DocumentCollection collection;
    private final Map<Integer, Long> bytes = new HashMap<>();
    private final Map<Integer, Long> bytesBefore = new HashMap<>();
    private final long total;

    public ShardSizes(Survey survey, DocumentCollection collection) {
        this.collection = collection;
        long sum = 0;
        for (Shard shard : collection.owners()) {
            long live = survey.size(collection, shard).liveBytes();
            bytes.put(shard.id(), live);
            bytesBefore.put(shard.id(), sum);
            sum += live;
        }
        total = sum;
    }

    public long total() {
        return total;
    }

    public long largest() {
        return Collections.max(bytes.values());
    }

    /** The fewest equal ranges, and at least this many, that each fit under the cap. */
    public OptionalInt fewestUnder(long cap, int atLeast) {
        return IntStream.rangeClosed(atLeast, DocumentCollection.MAX_SHARDS)
                .filter(count -> total / count <= cap
                        && HashRange.ALL.split(count).stream().allMatch(range -> in(range) <= cap))
                .findFirst();
    }

    long in(HashRange range) {
        return Math.round(below(range.max(), 1) - below(range.min(), 0));
    }

    /** The bytes of the hashes below this one, and of this one too if {@code itself} is 1. */
    private double below(int hash, int itself) {
        Shard owner = collection.ownerOf(hash);
        double share =
                ((double) hash - owner.range().min() + itself) / owner.range().size();
        return bytesBefore.getOrDefault(owner.id(), 0L) + share * bytes.getOrDefault(owner.id(), 0L);
    }
}
