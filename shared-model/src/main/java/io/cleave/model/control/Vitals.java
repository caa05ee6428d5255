package io.cleave.model.control;

import java.util.Map;

/**
 * What a node says of itself, beside its cores and its disk.
 *
 * @param segmentBytes about the heap that its open segments take
 * @param peers whether each of the few nodes that it probes answered last time
 */
public record Vitals(long heapBytes, long segmentBytes, Map<String, Boolean> peers) {
    public Vitals {
        peers = Map.copyOf(peers);
    }
}
