package io.cleave.control.placement;

import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Placement;
import io.cleave.model.topology.Shard;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What to do to one collection: build new shards, make moves, stage a copy of it, or nothing.
 *
 * @param moves those of one shard in the order in which they must run
 * @param bytesToSend between nodes
 * @param peakDiskBytes by node, the most that the plan adds to its disk
 */
public record Plan(
        List<Placement> targets,
        List<Move> moves,
        @Nullable DocumentCollection copy,
        long bytesToSend,
        Map<String, Long> peakDiskBytes) {
    public static final Plan NOTHING = new Plan(List.of(), List.of(), null, 0, Map.of());

    /** The collection as it will be once the plan has run. */
    public DocumentCollection outcome(DocumentCollection before) {
        if (!targets.isEmpty()) {
            return before.withTargets(targets)
                    .cutOver()
                    .withoutRetired()
                    .withEachShard(
                            shard -> shard.id() < before.nextShardId() ? shard : shard.withInSync(shard.copies()));
        }
        Map<Integer, List<Move>> byShard = moves.stream().collect(Collectors.groupingBy(Move::shard));
        return before.withEachShard(shard -> {
            Shard moved = shard;
            for (Move move : byShard.getOrDefault(shard.id(), List.of())) {
                moved = move.applyTo(moved);
            }
            return moved;
        });
    }
}
