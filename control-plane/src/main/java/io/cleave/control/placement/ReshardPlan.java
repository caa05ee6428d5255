package io.cleave.control.placement;

import io.cleave.model.topology.Placement;
import java.util.List;
import java.util.Map;

/**
 * The shards that a reshard builds: none if the collection has the layout already.
 *
 * @param bytesToSend between nodes, for the sources that a target's node does not have
 * @param peakDiskBytes by node, the most that building and settling add to its disk
 */
public record ReshardPlan(List<Placement> targets, long bytesToSend, Map<String, Long> peakDiskBytes) {}
