package io.cleave.control.placement;

import java.util.Set;
import java.util.function.ToLongFunction;

/**
 * The copies that one shard lacks.
 *
 * @param holders the nodes that have a copy and keep it
 * @param bytes the size of one copy
 * @param bytesToSend by node, what a new copy there would have to fetch
 */
record Demand(Set<String> holders, int wanted, long bytes, ToLongFunction<String> bytesToSend) {
    /** Copies that no node has a head start on. */
    static Demand of(Set<String> holders, int wanted, long bytes) {
        return new Demand(holders, wanted, bytes, _ -> bytes);
    }

    /** Scales bytes to send into the room that the strategies leave for breaking ties. */
    long tieBreak(String node, long largestBytes) {
        return (long) Math.ceil(255.0 * bytesToSend.applyAsLong(node) / Math.max(1, largestBytes));
    }
}
