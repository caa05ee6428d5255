package io.cleave.node.primary;

/**
 * How far a primary's replicas are behind it, at worst.
 *
 * @param logBytes of the log, not yet on a replica's disk
 * @param searchNanos for how long a replica has lacked a checkpoint that the primary has
 */
public record Lag(long logBytes, long searchNanos) {
    public static final Lag NONE = new Lag(0, 0);

    public Lag orWorse(Lag other) {
        return new Lag(Math.max(logBytes, other.logBytes), Math.max(searchNanos, other.searchNanos));
    }
}
