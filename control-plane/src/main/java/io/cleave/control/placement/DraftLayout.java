package io.cleave.control.placement;

import static java.util.Objects.requireNonNull;

import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Node;
import io.cleave.model.topology.Shard;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A layout that a redistribution changes in place, with the counts that it needs at hand. */
final class DraftLayout {
    /** A node. Its counts are of the collections that are being evened out. */
    static final class Site {
        final Node node;
        final int index;
        final List<Piece> pieces = new ArrayList<>();
        int cores;
        int primaries;
        long bytes;
        private long addedBytes;

        private Site(Node node, int index) {
            this.node = node;
            this.index = index;
        }
    }

    /** A shard. */
    static final class Piece {
        final DocumentCollection collection;
        final Shard shard;
        final long bytes;
        final List<Site> sites;
        Site primary;
        final Policy policy;
        /** By site, and shared by the pieces of one collection. */
        private final int[] collectionCores;

        private Piece(
                DocumentCollection collection,
                Shard shard,
                long bytes,
                List<Site> sites,
                Site primary,
                Policy policy,
                int[] collectionCores) {
            this.collection = collection;
            this.shard = shard;
            this.bytes = bytes;
            this.sites = sites;
            this.primary = primary;
            this.policy = policy;
            this.collectionCores = collectionCores;
        }

        int collectionCoresOn(Site site) {
            return collectionCores[site.index];
        }

        /** How many fewer copies share a zone after this move; zero if the strategy does not care. */
        int zoneGain(Site from, String zone) {
            if (policy.strategy() == AllocationStrategy.LEAST_USED
                    || from.node.zone().equals(zone)) {
                return 0;
            }
            int gain = -1;
            for (Site site : sites) {
                gain += site.node.zone().equals(from.node.zone())
                        ? 1
                        : site.node.zone().equals(zone) ? -1 : 0;
            }
            return gain;
        }

        /** Whether the site's copy is in sync, or will be by the time that it has moved there. */
        boolean canLeadFrom(Site site) {
            String node = site.node.name();
            return sites.contains(site)
                    && (shard.inSync().contains(node) || !shard.copies().contains(node));
        }
    }

    /** The nodes that may give and take: live data nodes that are not drained. */
    final List<Site> open = new ArrayList<>();
    /** The shards that may move. */
    final List<Piece> pieces = new ArrayList<>();

    private final PlanInput survey;
    private final ClusterSettings settings;
    private final Map<String, Site> sites = new HashMap<>();

    /** {@code counted} is the load to even out, of which only the {@code movable} collections move. */
    DraftLayout(PlanInput survey, Load counted, List<DocumentCollection> movable) {
        this.survey = survey;
        this.settings = survey.settings();
        for (Node node : survey.topology().nodes().values()) {
            Site site = new Site(node, sites.size());
            site.cores = counted.cores(node.name());
            site.primaries = counted.primaries(node.name());
            sites.put(node.name(), site);
        }
        DrainedNodes.open(survey.topology()).forEach(node -> open.add(site(node)));
        // Between nodes with equal shares, the one with less of everything else takes first.
        open.sort(Comparator.comparingInt(site -> survey.load().cores(site.node.name())));
        movable.forEach(this::add);
    }

    private void add(DocumentCollection collection) {
        Policy policy = Policy.of(collection.definition());
        int[] collectionCores = new int[sites.size()];
        for (Shard shard : collection.owners()) {
            Site primary = site(shard.primary());
            Piece piece = new Piece(
                    collection,
                    shard,
                    survey.size(collection, shard).bytes(),
                    new ArrayList<>(),
                    primary,
                    policy,
                    collectionCores);
            for (String node : shard.copies()) {
                Site site = site(node);
                piece.sites.add(site);
                collectionCores[site.index]++;
                site.bytes += piece.bytes;
            }
            if (primary.node.live() && shard.state() == Shard.State.ACTIVE) {
                pieces.add(piece);
                piece.sites.forEach(site -> site.pieces.add(piece));
            }
        }
    }

    private Site site(String node) {
        return requireNonNull(sites.get(node), node);
    }

    /** Why the piece may not get a copy on the site. */
    Optional<String> objection(Piece piece, Site to) {
        Set<String> holders = piece.sites.contains(to) ? Set.of(to.node.name()) : Set.of();
        return PlacementRule.firstObjection(new CandidateCore(
                survey,
                settings,
                piece.policy,
                to.node,
                holders,
                piece.collectionCoresOn(to),
                to.addedBytes + piece.bytes));
    }

    /** Whether a rule wants the piece's copy off the site. */
    boolean isMisplaced(Piece piece, Site on) {
        return PlacementRule.evicts(new CandidateCore(
                survey, settings, piece.policy, on.node, Set.of(), piece.collectionCoresOn(on) - 1, 0));
    }

    void move(Piece piece, Site from, Site to) {
        piece.sites.set(piece.sites.indexOf(from), to);
        piece.collectionCores[from.index]--;
        piece.collectionCores[to.index]++;
        from.pieces.remove(piece);
        to.pieces.add(piece);
        from.cores--;
        to.cores++;
        from.bytes -= piece.bytes;
        to.bytes += piece.bytes;
        to.addedBytes += piece.bytes;
        if (piece.primary == from) {
            handOver(piece, to);
        }
    }

    void handOver(Piece piece, Site to) {
        piece.primary.primaries--;
        to.primaries++;
        piece.primary = to;
    }

    /** By collection id, the shortest way from the real layout to this one. */
    Map<String, List<Move>> moves() {
        Map<String, List<Move>> moves = new TreeMap<>();
        for (Piece piece : pieces) {
            List<Move> own = moves(piece);
            if (!own.isEmpty()) {
                moves.computeIfAbsent(piece.collection.id(), _ -> new ArrayList<>())
                        .addAll(own);
            }
        }
        return moves;
    }

    private static List<Move> moves(Piece piece) {
        Shard shard = piece.shard;
        String leader = piece.primary.node.name();
        List<String> now = piece.sites.stream().map(site -> site.node.name()).toList();
        // Each list starts with its primary, if it has it, so that the lead travels with the core where it can.
        List<String> left = Stream.concat(Stream.of(shard.primary()), shard.copies().stream())
                .distinct()
                .filter(node -> !now.contains(node))
                .toList();
        List<String> came = Stream.concat(Stream.of(leader), now.stream())
                .distinct()
                .filter(node -> !shard.copies().contains(node))
                .toList();
        List<Move> moves = new ArrayList<>();
        for (int index = 0; index < left.size(); index++) {
            moves.add(Move.core(shard.id(), left.get(index), came.get(index)));
        }
        if (!leader.equals(shard.primary()) && !came.contains(leader)) {
            moves.addFirst(Move.lead(shard.id(), shard.primary(), leader));
        } else if (came.contains(leader) && !left.contains(shard.primary())) {
            moves.add(Move.lead(shard.id(), shard.primary(), leader));
        }
        return moves;
    }
}
