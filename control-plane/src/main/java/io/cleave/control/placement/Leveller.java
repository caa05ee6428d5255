package io.cleave.control.placement;

import io.cleave.control.placement.DraftLayout.Piece;
import io.cleave.control.placement.DraftLayout.Site;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Evens out a count over the nodes, always from the fullest to the emptiest, which takes the fewest transfers. Where
 * the rules bar the direct way, it passes one along a chain: a gives to b, and b gives another to c.
 */
final class Leveller {
    /** A count, such as cores or primaries, and how one of it goes from node to node. */
    interface Quantity {
        int on(Site site);

        /** Whether a node with the first count should give one to a node with the second. */
        boolean isUneven(int giver, int taker);

        /** The best piece to go, if any may. */
        @Nullable
        Piece pick(Site from, Site to, Set<Piece> taken);

        void transfer(Piece piece, Site from, Site to);
    }

    private record Hop(Piece piece, Site from, Site to) {}

    private final Quantity quantity;
    private final List<Site> emptiestFirst;

    Leveller(Quantity quantity, List<Site> sites) {
        this.quantity = quantity;
        this.emptiestFirst = new ArrayList<>(sites);
    }

    /** Returns how many transfers it made. */
    int level(int budget) {
        Set<Site> stuck = new HashSet<>();
        int made = 0;
        while (made < budget) {
            emptiestFirst.sort(Comparator.comparingInt(quantity::on));
            Site giver = emptiestFirst.reversed().stream()
                    .filter(site -> !stuck.contains(site))
                    .findFirst()
                    .orElse(null);
            if (giver == null || !quantity.isUneven(quantity.on(giver), quantity.on(emptiestFirst.getFirst()))) {
                break;
            }
            Set<Site> reached = new HashSet<>();
            List<Hop> chain = shortestChain(giver, reached);
            if (chain.isEmpty() || chain.size() > budget - made) {
                // What the fullest node cannot reach, neither can the nodes that it reaches.
                stuck.addAll(chain.isEmpty() ? reached : Set.of(giver));
            } else {
                chain.forEach(hop -> quantity.transfer(hop.piece(), hop.from(), hop.to()));
                made += chain.size();
            }
        }
        return made;
    }

    /** The last hop comes first, so that each node has given before it takes. */
    private List<Hop> shortestChain(Site giver, Set<Site> reached) {
        Map<Site, Hop> arrivals = new HashMap<>();
        Deque<Site> frontier = new ArrayDeque<>(List.of(giver));
        reached.add(giver);
        for (Site from = frontier.poll(); from != null; from = frontier.poll()) {
            Set<Piece> taken = chainTo(from, arrivals).stream().map(Hop::piece).collect(Collectors.toSet());
            for (Site to : emptiestFirst) {
                Piece piece = reached.contains(to) ? null : quantity.pick(from, to, taken);
                if (piece != null) {
                    arrivals.put(to, new Hop(piece, from, to));
                    if (quantity.isUneven(quantity.on(giver), quantity.on(to))) {
                        return chainTo(to, arrivals);
                    }
                    reached.add(to);
                    frontier.add(to);
                }
            }
        }
        return List.of();
    }

    private static List<Hop> chainTo(Site end, Map<Site, Hop> arrivals) {
        List<Hop> chain = new ArrayList<>();
        for (Hop hop = arrivals.get(end); hop != null; hop = arrivals.get(hop.from())) {
            chain.add(hop);
        }
        return chain;
    }
}
