package io.cleave.control.placement;

import io.cleave.control.placement.DraftLayout.Piece;
import io.cleave.control.placement.DraftLayout.Site;
import io.cleave.model.topology.DocumentCollection;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Evens out some collections over the nodes, starting from where their cores are. Its aims, of which none undoes an
 * earlier one:
 *
 * <ol>
 *   <li>No core stands where a rule bars it, or shares a zone with its twin while another zone has none.
 *   <li>Cores are even. Of those that could go, it takes the one that best evens its collection, and then the disks.
 *   <li>No node holds far more bytes than the mean: it swaps a large core for a small one.
 *   <li>Primaries are even, which costs only hand-overs.
 * </ol>
 *
 * <p>It goes on until no step helps, so planning again from its result moves nothing.
 */
public final class Redistribution {
    private static final double HEAVY = 1.25;
    private static final long WORTH_A_SWAP = 1L << 30;

    private final DraftLayout draftLayout;
    private final Evenness evenness;
    private final Set<String> zones;
    private int budget;

    private Redistribution(DraftLayout draftLayout, Evenness evenness) {
        this.draftLayout = draftLayout;
        this.evenness = evenness;
        this.zones = draftLayout.open.stream().map(site -> site.node.zone()).collect(Collectors.toSet());
        this.budget = evenness.maxMoves();
    }

    /**
     * The moves by collection id. It evens out the given collections' own cores, or all the cluster's cores if
     * {@code wholeCluster} is set or their strategy is least_used.
     */
    public static Map<String, List<Move>> plan(
            PlanInput survey, List<DocumentCollection> collections, boolean wholeCluster, Evenness evenness) {
        boolean countsAll = wholeCluster
                || collections.stream()
                        .allMatch(collection ->
                                Policy.of(collection.definition()).strategy() == AllocationStrategy.LEAST_USED);
        Load counted = countsAll ? survey.load() : Load.of(collections.stream().flatMap(DocumentCollection::shards));
        Redistribution redistribution = new Redistribution(new DraftLayout(survey, counted, collections), evenness);
        redistribution.run();
        return redistribution.draftLayout.moves();
    }

    private void run() {
        int before;
        do {
            before = budget;
            draftLayout.pieces.forEach(this::repair);
            budget -= new Leveller(new Cores(), draftLayout.open).level(budget);
            if (!evenness.hasBounds()) {
                swapForDisk();
            }
        } while (budget < before);
        if (budget > 0) {
            requireBounds();
            requireUnused();
        }
        do {
            before = budget;
            budget -= new Leveller(new Primaries(), draftLayout.open).level(budget);
        } while (budget < before);
    }

    private void repair(Piece piece) {
        for (Site from : List.copyOf(piece.sites)) {
            boolean misplaced = draftLayout.isMisplaced(piece, from);
            if (budget > 0
                    && from.node.live()
                    && (misplaced || zones.stream().anyMatch(zone -> piece.zoneGain(from, zone) > 0))) {
                draftLayout.open.stream()
                        .filter(to -> (misplaced || piece.zoneGain(from, to.node.zone()) > 0) && mayTake(piece, to))
                        .min(Comparator.<Site>comparingInt(to -> -piece.zoneGain(from, to.node.zone()))
                                .thenComparingInt(to -> to.cores))
                        .ifPresent(to -> move(piece, from, to));
            }
        }
    }

    private void swapForDisk() {
        double mean = draftLayout.open.stream()
                .mapToLong(site -> site.bytes)
                .average()
                .orElse(0);
        for (Site heavy : draftLayout.open) {
            if (budget >= 2 && heavy.bytes > HEAVY * mean) {
                Iterator<Site> lightestFirst = draftLayout.open.stream()
                        .filter(light -> light.bytes < mean && heavy.bytes - light.bytes > WORTH_A_SWAP)
                        .sorted(Comparator.comparingLong(light -> light.bytes))
                        .iterator();
                boolean swapped = false;
                while (!swapped && lightestFirst.hasNext()) {
                    swapped = swap(heavy, lightestFirst.next());
                }
            }
        }
    }

    /** Trades the light node's smallest core for the one that comes closest to halving the gap. */
    private boolean swap(Site heavy, Site light) {
        long gap = heavy.bytes - light.bytes;
        Piece small = light.pieces.stream()
                .filter(piece -> mayMove(piece, light, heavy))
                .min(Comparator.comparingLong(piece -> piece.bytes))
                .orElse(null);
        if (small == null) {
            return false;
        }
        ToLongFunction<Piece> gapLeft = large -> Math.abs(gap - 2 * (large.bytes - small.bytes));
        Optional<Piece> large = heavy.pieces.stream()
                .filter(piece -> gapLeft.applyAsLong(piece) < 0.9 * gap && mayMove(piece, heavy, light))
                .min(Comparator.comparingLong(gapLeft));
        large.ifPresent(piece -> {
            move(piece, heavy, light);
            move(small, light, heavy);
        });
        return large.isPresent();
    }

    private void move(Piece piece, Site from, Site to) {
        draftLayout.move(piece, from, to);
        budget--;
    }

    private boolean mayMove(Piece piece, Site from, Site to) {
        return piece.zoneGain(from, to.node.zone()) >= 0 && mayTake(piece, to);
    }

    private boolean mayTake(Piece piece, Site to) {
        return evenness.mayTake(to.node)
                && !piece.sites.contains(to)
                && draftLayout.objection(piece, to).isEmpty();
    }

    private void requireBounds() {
        List<String> breaches = new ArrayList<>();
        for (Site site : draftLayout.open) {
            if (site.cores > evenness.maxCores()) {
                breaches.add("[max_cores_per_node] is %d and %s would hold %d"
                        .formatted(evenness.maxCores(), site.node.name(), site.cores));
            } else if (site.cores < evenness.minCores()) {
                breaches.add("[min_cores_per_node] is %d and %s would hold %d"
                        .formatted(evenness.minCores(), site.node.name(), site.cores));
            }
        }
        if (!breaches.isEmpty()) {
            throw Refusal.of("the most even layout that the rules allow is out of bounds", breaches);
        }
    }

    /** The strategy unused promises a node to each core, or a refusal. */
    private void requireUnused() {
        for (Piece piece : draftLayout.pieces) {
            if (evenness.takers().isEmpty()
                    && piece.policy.strategy() == AllocationStrategy.UNUSED
                    && piece.sites.stream().anyMatch(site -> site.node.live() && piece.collectionCoresOn(site) > 1)) {
                throw Refusal.of(
                        "there are too few nodes to give each core of [%s] its own".formatted(piece.collection.name()),
                        draftLayout.open.stream()
                                .flatMap(site -> draftLayout.objection(piece, site).stream())
                                .toList());
            }
        }
    }

    private final class Cores implements Leveller.Quantity {
        @Override
        public int on(Site site) {
            return site.cores;
        }

        @Override
        public boolean isUneven(int giver, int taker) {
            return giver - taker > 1
                    && (!evenness.hasBounds() || giver > evenness.maxCores() || taker < evenness.minCores());
        }

        @Override
        public @Nullable Piece pick(Site from, Site to, Set<Piece> taken) {
            if (!evenness.mayTake(to.node)) {
                return null;
            }
            long idealBytes = (from.bytes - to.bytes) / Math.max(1, from.cores - to.cores);
            Piece best = null;
            int bestSurplus = Integer.MIN_VALUE;
            long bestMisfit = 0;
            for (Piece piece : from.pieces) {
                int surplus = piece.collectionCoresOn(from) - piece.collectionCoresOn(to);
                long misfit = Math.abs(piece.bytes - idealBytes);
                boolean better = surplus > bestSurplus || (surplus == bestSurplus && misfit < bestMisfit);
                if (better && !taken.contains(piece) && mayMove(piece, from, to)) {
                    best = piece;
                    bestSurplus = surplus;
                    bestMisfit = misfit;
                }
            }
            return best;
        }

        @Override
        public void transfer(Piece piece, Site from, Site to) {
            draftLayout.move(piece, from, to);
        }
    }

    private final class Primaries implements Leveller.Quantity {
        @Override
        public int on(Site site) {
            return site.primaries;
        }

        @Override
        public boolean isUneven(int giver, int taker) {
            return giver - taker > 1;
        }

        @Override
        public @Nullable Piece pick(Site from, Site to, Set<Piece> taken) {
            if (evenness.mayTake(to.node)) {
                for (Piece piece : from.pieces) {
                    if (piece.primary == from && piece.canLeadFrom(to)) {
                        return piece;
                    }
                }
            }
            return null;
        }

        @Override
        public void transfer(Piece piece, Site from, Site to) {
            draftLayout.handOver(piece, to);
        }
    }
}
