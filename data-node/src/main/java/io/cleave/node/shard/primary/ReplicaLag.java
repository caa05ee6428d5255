package io.cleave.node.shard.primary;

/**
 * How far a primary's replicas are behind it, at worst.
 *
 * @param logBytes of the log, not yet on a replica's disk
 * @param searchNanos for how long a replica has lacked a checkpoint that the primary has
 */
public record ReplicaLag(long logBytes, long searchNanos) {
    public static final ReplicaLag NONE = new ReplicaLag(0, 0);

    public ReplicaLag orWorse(ReplicaLag other) {
        return new ReplicaLag(Math.max(logBytes, other.logBytes), Math.max(searchNanos, other.searchNanos));
    }
}
