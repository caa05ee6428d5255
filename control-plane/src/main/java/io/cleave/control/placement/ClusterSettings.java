package io.cleave.control.placement;

import io.cleave.model.topology.Entries;
import io.cleave.model.topology.Topology;
import io.cleave.model.units.TimeValue;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** The cluster settings that the control plane acts on. Nodes keep them all in one topology entry. */
public final class ClusterSettings {
    public static final String ENTRY = Entries.CLUSTER_SETTINGS;

    static final String ALLOCATION = "cluster.routing.allocation.enable";

    // The cap in bytes keeps a large disk from being called full while it has room for many cores.
    private static final Watermark LOW =
            new Watermark("cluster.routing.allocation.disk.watermark.low", 0.15, 20L << 30);
    private static final Watermark HIGH =
            new Watermark("cluster.routing.allocation.disk.watermark.high", 0.10, 10L << 30);

    private static final String COOL_DOWN = "cluster.autopilot.load.cool_down";

    final Watermark lowWatermark;
    /** Which new cores may be placed: all, primaries, new_primaries or none. */
    final String allocation;

    private final Watermark highWatermark;
    private final int concurrentMoves;
    private final boolean rebalancesOnJoin;
    private final boolean autopilot;
    private final double minBusy;
    private final Duration coolDown;

    /** Refuses a bad value by name. */
    public ClusterSettings(Map<String, Object> values) {
        Settings settings = new Settings(values);
        lowWatermark = LOW.with(settings);
        highWatermark = HIGH.with(settings);
        allocation = settings.choice(ALLOCATION, "all", "primaries", "new_primaries", "none");
        concurrentMoves = settings.limit("cluster.routing.allocation.cluster_concurrent_rebalance", 4);
        rebalancesOnJoin = settings.choice("cluster.routing.rebalance.enable", "all", "none")
                .equals("all");
        autopilot =
                settings.choice("cluster.autopilot.enabled", "true", "false").equals("true");
        minBusy = settings.limit("cluster.autopilot.load.min_busy", 25) / 100.0;
        coolDown = TimeValue.parse(settings.text(COOL_DOWN).orElse("10m"), COOL_DOWN);
    }

    public static ClusterSettings of(Topology topology) {
        return new ClusterSettings(Entries.clusterSettings(topology));
    }

    /** The settings as they bind a new collection's primaries, which only "none" bars. */
    static ClusterSettings forNewPrimaries(Topology topology) {
        Map<String, Object> values = new HashMap<>(Entries.clusterSettings(topology));
        if (!of(topology).allocation.equals("none")) {
            values.remove(ALLOCATION);
        }
        return new ClusterSettings(values);
    }

    boolean allocatesAll() {
        return allocation.equals("all");
    }

    public int concurrentMoves() {
        return concurrentMoves;
    }

    public boolean rebalancesOnJoin() {
        return rebalancesOnJoin;
    }

    /** Whether the autopilot may act, which it also may not while allocation is held back. */
    public boolean autopilot() {
        return autopilot && allocatesAll();
    }

    /** For a disk past the high watermark, what takes it back to the low one; otherwise zero. */
    public long bytesToShed(Usage.Disk disk) {
        long high = highWatermark.bytesToKeepFree(disk);
        return disk.freeBytes() >= high ? 0 : Math.max(high, lowWatermark.bytesToKeepFree(disk)) - disk.freeBytes();
    }

    /** The processors that a node must keep busy before the autopilot minds its load. */
    public double minBusy() {
        return minBusy;
    }

    /** How long a load must have been gone before the autopilot undoes what it did about it. */
    public Duration coolDown() {
        return coolDown;
    }
}
