package io.cleave.control.placement;

import io.cleave.model.topology.Node;
import java.util.Set;

/**
 * How far a redistribution goes. With a bound on cores, it moves only what it takes to bring each node within it.
 *
 * @param takers the only nodes that may gain; empty for all
 */
public record Evenness(int maxMoves, int minCores, int maxCores, Set<String> takers) {
    public static final int NO_LIMIT = Integer.MAX_VALUE;
    public static final Evenness FULL = new Evenness(NO_LIMIT, 0, NO_LIMIT, Set.of());

    public Evenness {
        if (minCores > maxCores) {
            throw Refusal.of("[min_cores_per_node] is %d, above [max_cores_per_node], which is %d"
                    .formatted(minCores, maxCores));
        }
    }

    boolean hasBounds() {
        return minCores > 0 || maxCores < NO_LIMIT;
    }

    boolean mayTake(Node node) {
        return takers.isEmpty() || takers.contains(node.name());
    }
}
