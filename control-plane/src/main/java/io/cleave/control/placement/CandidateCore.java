package io.cleave.control.placement;

import io.cleave.model.topology.Node;
import java.util.Set;

/**
 * One more core on one node, for the rules to judge.
 *
 * @param holders the nodes that have a copy of the shard
 * @param collectionCores the collection's cores that the node has and keeps, those planned before this one included
 * @param bytes what the plan adds to the node's disk, this core included
 */
record CandidateCore(
        PlanInput survey,
        ClusterSettings settings,
        Policy policy,
        Node node,
        Set<String> holders,
        int collectionCores,
        long bytes) {}
