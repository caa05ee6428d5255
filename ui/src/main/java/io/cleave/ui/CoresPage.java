package io.cleave.ui;

import java.util.List;

/** The cores of a cluster, by node. Sizes come formatted, and are empty where a node has not reported them. */
public record CoresPage(long topologyVersion, int collections, List<NodeCard> nodes) {
    public static final String TEMPLATE = "cores";

    /** {@code cores} holds the first of the node's {@code coreCount} cores. */
    public record NodeCard(
            String name,
            String address,
            String zone,
            boolean live,
            String diskFree,
            int coreCount,
            List<CoreRow> cores) {}

    /** {@code healthy} is false for a core that is on its way in or out, or in trouble. */
    public record CoreRow(
            String collection,
            String shard,
            String range,
            boolean primary,
            String status,
            boolean healthy,
            String documents,
            String size) {}
}
