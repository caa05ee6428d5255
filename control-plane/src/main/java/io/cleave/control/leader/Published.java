package io.cleave.control.leader;

import io.cleave.control.state.ClusterState;
import io.cleave.control.state.Commit;
import io.cleave.control.store.Store;
import io.cleave.model.topology.RecentChanges;
import io.cleave.model.topology.Topology;
import io.cleave.model.topology.TopologyChange;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * A committed state, and the changes that led to it.
 *
 *  @param superseded completes when there is a newer state, or the leadership ends
 */
public record Published(ClusterState state, RecentChanges changes, CompletableFuture<Void> superseded) {
    private static final RecentChanges NO_CHANGES =
            new RecentChanges(256, Runtime.getRuntime().maxMemory() / 16);

    static Published of(Store.Takeover takeover) {
        return new Published(takeover.state(), NO_CHANGES.plus(takeover.changes()), new CompletableFuture<>());
    }

    Published after(Commit commit) {
        TopologyChange change = commit.change();
        return new Published(
                commit.state(), change == null ? changes : changes.plus(List.of(change)), new CompletableFuture<>());
    }

    public Topology topology() {
        return state.topology();
    }

    /** Returns once this state is superseded, or the time is up. */
    public void awaitNext(Duration limit) {
        superseded
                .copy()
                .completeOnTimeout(null, limit.toNanos(), TimeUnit.NANOSECONDS)
                .join();
    }
}
