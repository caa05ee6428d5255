package io.cleave.control.placement;

import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/**
 * The copies that one shard lacks.
 *
 * @param holders the nodes that have a copy and keep it
 * @param leaving the nodes that have a copy and give it up
 * @param bytes the size of one copy
 * @param sourceBytes what a node that has none of it must fetch to make a copy
 * @param bytesToSend by node, what is left of that to fetch
 * @param allowed the nodes that the request leaves to choose from
 */
record MissingCopies(
        Set<String> holders,
        Set<String> leaving,
        int wanted,
        long bytes,
        long sourceBytes,
        ToLongFunction<String> bytesToSend,
        Predicate<String> allowed) {
    /** Copies that no node has a head start on. */
    static MissingCopies of(Set<String> holders, Set<String> leaving, int wanted, long bytes) {
        return new MissingCopies(holders, leaving, wanted, bytes, bytes, _ -> bytes, _ -> true);
    }

    boolean isOn(String node) {
        return holders.contains(node) || leaving.contains(node);
    }

    /** Scales bytes to send into the room that the strategies leave for breaking ties. */
    long tieBreak(String node, long largestBytes) {
        return (long) Math.ceil(255.0 * bytesToSend.applyAsLong(node) / Math.max(1, largestBytes));
    }
}
