package io.cleave.model.topology;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.pcollections.TreePMap;

/** The latest changes, for whoever is a little behind. Each may hold whole mappings, so their memory is bounded too. */
public final class RecentChanges {
    private final int mostChanges;
    private final long mostBytes;
    private final TreePMap<Long, TopologyChange> byVersion;
    private final long bytes;

    public RecentChanges(int mostChanges, long mostBytes) {
        this(mostChanges, mostBytes, TreePMap.empty(), 0);
    }

    private RecentChanges(int mostChanges, long mostBytes, TreePMap<Long, TopologyChange> byVersion, long bytes) {
        this.mostChanges = mostChanges;
        this.mostBytes = mostBytes;
        this.byVersion = byVersion;
        this.bytes = bytes;
    }

    /** With these later changes, and without the oldest if they are then too many. The newest is always kept. */
    public RecentChanges plus(List<TopologyChange> later) {
        TreePMap<Long, TopologyChange> kept = byVersion;
        long total = bytes;
        for (TopologyChange change : later) {
            kept = kept.plus(change.version(), change);
            total += Footprint.of(change);
        }
        while (kept.size() > mostChanges || (kept.size() > 1 && total > mostBytes)) {
            total -= Footprint.of(kept.firstEntry().getValue());
            kept = kept.minusFirstEntry();
        }
        return new RecentChanges(mostChanges, mostBytes, kept, total);
    }

    public @Nullable TopologyChange find(long version) {
        return byVersion.get(version);
    }

    /** The changes from one version to a later one, which is the newest; or null if some are no longer kept. */
    public @Nullable List<TopologyChange> between(long from, long newest) {
        return from == newest || byVersion.containsKey(from + 1)
                ? List.copyOf(byVersion.tailMap(from, false).values())
                : null;
    }
}
