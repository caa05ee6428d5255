package io.cleave.node.search;

import io.cleave.model.topology.Topology;
import io.cleave.node.names.Target;
import io.cleave.node.wire.Codec;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.springframework.stereotype.Component;

/** Points in time. An id lists its holds, so any node can search it. */
@Component
public final class PointsInTime {
    private static final Codec<List<Placed>> ID = Placed.CODEC.list();

    /** A new point in time. */
    public record Opened(String id, int shards) {}

    private final Searches searches;

    PointsInTime(Searches searches) {
        this.searches = searches;
    }

    public Opened open(Function<Topology, List<Target>> targets, Preference preference, Duration keepAlive) {
        List<Placed> held = searches.hold(targets, preference, Holds.checkKeepAlive(keepAlive));
        return new Opened(
                OpaqueIds.encode(ID, held),
                held.stream().mapToInt(placed -> placed.part().slots().size()).sum());
    }

    public SearchResult search(SearchRequest request, SearchRequest.PointInTime pit, boolean sharedStatistics) {
        List<Placed> held = OpaqueIds.decode(ID, pit.id());
        long holdMillis = pit.keepAlive() == null ? 0 : Holds.checkKeepAlive(pit.keepAlive());
        return searches.searchHeld(
                searches.task(request, System.currentTimeMillis(), held, null, sharedStatistics), held, holdMillis);
    }

    /** Returns how many holds were still there. */
    public long close(String id) {
        return searches.release(OpaqueIds.decode(ID, id));
    }
}
