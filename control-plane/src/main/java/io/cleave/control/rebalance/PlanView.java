package io.cleave.control.rebalance;

import io.cleave.control.decision.Planning;
import io.cleave.control.placement.Move;
import io.cleave.control.placement.Plan;
import io.cleave.control.placement.ShardNumbers;
import io.cleave.model.topology.DocumentCollection;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/**
 * The answer to a dry run.
 *
 * @param waiting the collections that are busy or starting, and would be planned when their turn came
 */
record PlanView(
        int moves,
        long bytesToSend,
        Map<String, Long> peakDiskBytes,
        List<CollectionPlan> collections,
        List<String> waiting) {
    record CollectionPlan(
            String collection,
            List<MoveView> moves,
            long bytesToSend,
            List<ShardLayout> before,
            List<ShardLayout> after) {}

    record MoveView(String kind, int shard, String from, String to) {
        static List<MoveView> of(DocumentCollection collection, List<Move> moves) {
            return moves.stream()
                    .map(move -> new MoveView(
                            move.kind().name().toLowerCase(Locale.ROOT),
                            ShardNumbers.of(collection, move.shard()).orElseThrow(),
                            move.from(),
                            move.to()))
                    .toList();
        }
    }

    record ShardLayout(int shard, String range, String primary, List<String> replicas) {
        static List<ShardLayout> of(DocumentCollection collection) {
            return collection.owners().stream()
                    .map(shard -> new ShardLayout(
                            ShardNumbers.of(collection, shard.id()).orElseThrow(),
                            shard.range().toString(),
                            shard.primary(),
                            shard.copies().stream()
                                    .filter(node -> !node.equals(shard.primary()))
                                    .toList()))
                    .toList();
        }
    }

    static PlanView of(List<Planning.Entry> entries) {
        List<CollectionPlan> plans = new ArrayList<>();
        List<String> waiting = new ArrayList<>();
        Map<String, Long> peak = new TreeMap<>();
        for (Planning.Entry entry : entries) {
            Plan plan = entry.plan();
            DocumentCollection before = entry.before();
            if (plan == null) {
                waiting.add(before.name());
            } else {
                plans.add(new CollectionPlan(
                        before.name(),
                        MoveView.of(before, plan.moves()),
                        plan.bytesToSend(),
                        ShardLayout.of(before),
                        ShardLayout.of(Objects.requireNonNullElseGet(plan.copy(), () -> plan.outcome(before)))));
                plan.peakDiskBytes().forEach((node, bytes) -> peak.merge(node, bytes, Long::sum));
            }
        }
        return new PlanView(
                plans.stream().mapToInt(plan -> plan.moves().size()).sum(),
                plans.stream().mapToLong(CollectionPlan::bytesToSend).sum(),
                peak,
                plans,
                waiting);
    }
}
