package io.cleave.control.decision;

import static java.util.Objects.requireNonNull;

import io.cleave.control.membership.Membership;
import io.cleave.control.operation.Progress;
import io.cleave.control.placement.ClusterSettings;
import io.cleave.control.placement.Move;
import io.cleave.control.placement.MovePlanner;
import io.cleave.control.placement.ShardNumbers;
import io.cleave.control.reconcile.Reports;
import io.cleave.control.state.Draft;
import io.cleave.model.control.CoreReport;
import io.cleave.model.control.CoreReport.Phase;
import io.cleave.model.error.CleaveException;
import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.Shard;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs moves. A move adds the new copy, waits until it is in sync, hands it the lead if the old copy had that, waits
 * until the primary serves, and only then drops the old copy. Where it stands is read from the shard, and not stored.
 */
final class MoveRunner {
    private final Draft draft;
    private final Membership membership;
    private final Duration nodeAbsence;
    private @Nullable Integer running;

    MoveRunner(Draft draft, Membership membership, Duration nodeAbsence) {
        this.draft = draft;
        this.membership = membership;
        this.nodeAbsence = nodeAbsence;
    }

    Progress advance(String collectionId, Progress.Moving progress) {
        int others = running() - progress.active().size();
        List<Move> active = new ArrayList<>();
        List<Move> waiting = new ArrayList<>();
        try {
            progress.active().stream().filter(move -> !step(collectionId, move)).forEach(active::add);
            int limit = ClusterSettings.of(draft.topology()).concurrentMoves();
            Set<Integer> busyShards = active.stream().map(Move::shard).collect(Collectors.toSet());
            for (Move move : progress.waiting()) {
                if (busyShards.add(move.shard()) && others + active.size() < limit) {
                    begin(collectionId, move);
                    active.add(move);
                } else {
                    waiting.add(move);
                }
            }
        } catch (CleaveException failure) {
            abandon(
                    draft,
                    collectionId,
                    Stream.concat(progress.active().stream(), active.stream())
                            .distinct()
                            .toList());
            running = others;
            return new Progress.Failed(failure.code(), failure.reason());
        }
        running = others + active.size();
        return active.isEmpty() && waiting.isEmpty()
                ? new Progress.Completed()
                : new Progress.Moving(waiting, active, progress.total());
    }

    /** Whether this runner has been used, and the cluster has room for another move. */
    boolean hasRoomLeft() {
        return running != null && running < ClusterSettings.of(draft.topology()).concurrentMoves();
    }

    /** Drops the copies that are still being filled. One that is in sync stays, and upkeep drops the surplus. */
    static void abandon(Draft draft, String collectionId, List<Move> active) {
        for (Move move : active) {
            Shard shard = shard(draft, collectionId, move);
            if (move.kind() == Move.Kind.CORE
                    && shard.copies().contains(move.to())
                    && !shard.inSync().contains(move.to())) {
                put(draft, collectionId, Move.without(move.to(), shard));
            }
        }
    }

    private int running() {
        if (running == null) {
            running = draft.operations().busyCollectionIds().stream()
                    .mapToInt(id -> draft.operations().queue(id).getFirst().progress() instanceof Progress.Moving moving
                            ? moving.active().size()
                            : 0)
                    .sum();
        }
        return running;
    }

    private void begin(String collectionId, Move move) {
        if (move.kind() == Move.Kind.CORE) {
            Shard shard = shard(draft, collectionId, move);
            new MovePlanner(draft.survey(membership), draft.topology().collection(collectionId))
                    .checkAgain(move, shard);
            put(draft, collectionId, Move.with(move.to(), shard));
        } else {
            // No report will come to prompt a hand-over's first step.
            step(collectionId, move);
        }
    }

    /** Takes the next step, if the reports allow, and returns whether the move has ended. */
    private boolean step(String collectionId, Move move) {
        Shard shard = shard(draft, collectionId, move);
        CoreId core = new CoreId(collectionId, shard.id());
        Reports reports = membership.reports(draft.topology());
        if (move.kind() == Move.Kind.LEAD && !(shard.inSync().contains(move.to()) && reports.isLive(move.to()))) {
            // The successor has dropped out. The lead stays where it is, which harms nothing.
            return true;
        }
        requirePresent(move, shard, core, reports);
        CoreReport primary = reports.of(shard.primary(), core);
        boolean serves = primary != null
                && primary.term() == shard.term()
                && primary.phase() == Phase.SERVING
                && reports.isLive(shard.primary());
        if (!serves || !shard.inSync().contains(move.to()) || !reports.isLive(move.to())) {
            return false;
        }
        if (shard.primary().equals(move.from())) {
            CoreReport successor = reports.of(move.to(), core);
            if (successor != null && successor.phase() == Phase.REPLICATING) {
                put(draft, collectionId, shard.promote(move.to()));
            }
            return false;
        }
        if (move.kind() == Move.Kind.CORE) {
            put(draft, collectionId, Move.without(move.from(), shard));
        }
        return true;
    }

    private void requirePresent(Move move, Shard shard, CoreId core, Reports reports) {
        for (String node : List.of(move.to(), shard.primary())) {
            reports.requirePresent(
                    node,
                    core,
                    nodeAbsence,
                    "%s could not move from %s to %s"
                            .formatted(
                                    ShardNumbers.describe(draft.topology().collection(core.collectionId()), shard.id()),
                                    move.from(),
                                    move.to()));
        }
    }

    private static Shard shard(Draft draft, String collectionId, Move move) {
        return requireNonNull(draft.topology().shard(new CoreId(collectionId, move.shard())));
    }

    private static void put(Draft draft, String collectionId, Shard changed) {
        draft.put(draft.topology()
                .collection(collectionId)
                .withEachShard(shard -> shard.id() == changed.id() ? changed : shard));
    }
}
