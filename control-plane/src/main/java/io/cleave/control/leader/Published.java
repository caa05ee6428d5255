package io.cleave.control.leader;

import io.cleave.control.state.ClusterState;
import io.cleave.control.state.Commit;
import io.cleave.control.store.Store;
import io.cleave.model.topology.Topology;
import io.cleave.model.topology.TopologyChange;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.pcollections.TreePMap;

/**
 * A committed state, and the changes that led to it.
 *
 * @param changes the latest ones, by version
 * @param superseded completes when there is a newer state, or the tenure ends
 */
public record Published(
        ClusterState state, TreePMap<Long, TopologyChange> changes, CompletableFuture<Void> superseded) {
    private static final int CHANGES_KEPT = 256;

    static Published of(Store.Takeover takeover) {
        return new Published(
                takeover.state(),
                TreePMap.from(takeover.changes().stream()
                        .collect(Collectors.toMap(TopologyChange::version, change -> change))),
                new CompletableFuture<>());
    }

    Published after(Commit commit) {
        TopologyChange change = commit.change();
        return new Published(
                commit.state(),
                change == null
                        ? changes
                        : changes.plus(change.version(), change).minus(change.version() - CHANGES_KEPT),
                new CompletableFuture<>());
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
