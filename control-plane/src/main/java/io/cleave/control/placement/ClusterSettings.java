package io.cleave.control.placement;

import io.cleave.model.topology.Topology;
import java.util.Map;

/** The cluster settings that the control plane acts on. Nodes keep them all in one topology entry. */
public final class ClusterSettings {
    public static final String ENTRY = "cluster-settings";

    // The cap in bytes keeps a large disk from being called full while it has room for many cores.
    private static final Watermark LOW =
            new Watermark("cluster.routing.allocation.disk.watermark.low", 0.15, 20L << 30);
    private static final Watermark HIGH =
            new Watermark("cluster.routing.allocation.disk.watermark.high", 0.10, 10L << 30);

    final Watermark lowWatermark;
    final Watermark highWatermark;

    /** Refuses a bad value by name. */
    public ClusterSettings(Map<String, Object> values) {
        Settings settings = new Settings(values);
        lowWatermark = LOW.with(settings);
        highWatermark = HIGH.with(settings);
    }

    public static ClusterSettings of(Topology topology) {
        return new ClusterSettings(topology.entries().getOrDefault(ENTRY, Map.of()));
    }
}
