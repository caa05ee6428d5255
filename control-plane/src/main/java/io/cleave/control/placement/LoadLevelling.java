package io.cleave.control.placement;

import io.cleave.control.placement.DraftLayout.Piece;
import io.cleave.control.placement.DraftLayout.Site;
import io.cleave.model.load.Effort;
import io.cleave.model.topology.DocumentCollection;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Takes load off the busiest nodes, by handing over primaries and moving cores. It goes by what each shard would cost its
 * nodes if searches were shared equally, and not by how they happened to fall, so planning again from its result moves nothing.
 */
public final class LoadLevelling {
    /** A node up to this multiple of the mean is left alone. */
    private static final double LEVEL = 1.1;

    /** A step that takes less than this share of the mean off the busier of its two nodes is not worth making. */
    private static final double WORTH_A_STEP = 0.03;

    /**
     * A plan.
     *
     * @param moves by collection id
     * @param peak the busiest node's load afterwards, as a multiple of the mean
     */
    public record Result(Map<String, List<Move>> moves, double peak) {}

    /** {@code copy} is whether the core moves, and not only the lead. */
    private record Step(Piece piece, Site to, boolean copy, long micros, long peak) {}

    private final DraftLayout layout;
    private final MeasuredLoad load;
    private final long[] micros;
    private final double mean;

    private LoadLevelling(PlanInput survey, List<DocumentCollection> movable) {
        layout = new DraftLayout(survey, survey.load(), movable);
        load = survey.usage().load();
        micros = new long[survey.topology().nodes().size()];
        Map<String, Long> expected = load.expectedIn(survey.topology());
        layout.open.forEach(site -> micros[site.index] = expected.getOrDefault(site.node.name(), 0L));
        mean = Math.max(1, layout.open.stream().mapToLong(this::on).average().orElse(0));
    }

    public static Result plan(PlanInput survey, List<DocumentCollection> movable, int maxMoves) {
        LoadLevelling levelling = new LoadLevelling(survey, movable);
        int made = 0;
        while (made < maxMoves && levelling.step()) {
            made++;
        }
        return new Result(
                levelling.layout.moves(),
                (double) Arrays.stream(levelling.micros).max().orElse(0) / levelling.mean);
    }

    private long on(Site site) {
        return micros[site.index];
    }

    /** Relieves the busiest node that can be relieved, and says whether there was one. */
    private boolean step() {
        List<Site> idlestFirst =
                layout.open.stream().sorted(Comparator.comparingLong(this::on)).toList();
        for (Site from : idlestFirst.reversed()) {
            if (on(from) <= LEVEL * mean) {
                break;
            }
            Step best = from.pieces.stream()
                    .flatMap(piece -> steps(piece, from, idlestFirst))
                    .filter(step -> on(from) - step.peak >= WORTH_A_STEP * mean)
                    .min(Comparator.comparingLong(Step::peak).thenComparing(Step::copy))
                    .orElse(null);
            if (best != null) {
                take(best, from);
                return true;
            }
        }
        return false;
    }

    private Stream<Step> steps(Piece piece, Site from, List<Site> idlestFirst) {
        Effort effort = load.of(piece.collection, piece.shard);
        boolean leads = piece.primary == from;
        Stream<Step> handOvers = piece.sites.stream()
                .filter(to -> leads && to != from && piece.canLeadFrom(to) && idlestFirst.contains(to))
                .map(to -> step(piece, from, to, false, effort.primaryMicros()));
        long whole = effort.microsOn(piece.sites.size(), leads);
        Optional<Step> move = idlestFirst.stream()
                .takeWhile(to -> whole > 0 && on(to) + whole < on(from))
                .filter(to -> !piece.sites.contains(to)
                        && piece.zoneGain(from, to.node.zone()) >= 0
                        && layout.objection(piece, to).isEmpty())
                .findFirst()
                .map(to -> step(piece, from, to, true, whole));
        return Stream.concat(handOvers, move.stream());
    }

    private Step step(Piece piece, Site from, Site to, boolean copy, long moved) {
        return new Step(piece, to, copy, moved, Math.max(on(from) - moved, on(to) + moved));
    }

    private void take(Step step, Site from) {
        if (step.copy) {
            layout.move(step.piece, from, step.to);
        } else {
            layout.handOver(step.piece, step.to);
        }
        micros[from.index] -= step.micros;
        micros[step.to.index] += step.micros;
    }
}
