package io.cleave.node.coordination.backup;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.model.control.Edit;
import io.cleave.model.error.CleaveException;
import io.cleave.model.topology.SnapshotHold;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.concurrent.Job;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.catalog.Catalog;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps this node's holds in the topology equal to those that its snapshots need. A snapshot does not wait long for a
 * control plane that is away, since nothing is deleted without one; its hold is stored once that is back.
 */
final class SnapshotHolds {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotHolds.class);
    private static final Duration EDIT_WAIT = Duration.ofSeconds(5);
    private static final Duration RETRY_PAUSE = Duration.ofSeconds(2);

    private final Topologies topologies;
    private final Catalog catalog;
    private final Consumer<SnapshotHold> onLeftover;
    private final Map<String, SnapshotHold> wanted = new ConcurrentHashMap<>();
    private final Job job = new Job("snapshot holds", this::catchUp, (again, _) -> again.wakeAfter(RETRY_PAUSE));

    /** {@code onLeftover} is told of a hold that nothing wants, as after a restart, before it is removed. */
    SnapshotHolds(Topologies topologies, Catalog catalog, Consumer<SnapshotHold> onLeftover) {
        this.topologies = topologies;
        this.catalog = catalog;
        this.onLeftover = onLeftover;
    }

    void start() {
        topologies.onChange(topology -> {
            if (!Set.copyOf(own(topology)).equals(Set.copyOf(wanted.values()))) {
                job.wake();
            }
        });
    }

    void stop() {
        job.stop();
    }

    /** Replaces any earlier hold of the same snapshot. */
    void hold(SnapshotHold hold) {
        wanted.put(hold.snapshotId(), hold);
        storeNowOrLater(hold.snapshotId());
    }

    void release(String snapshotId) {
        if (wanted.remove(snapshotId) != null) {
            storeNowOrLater(snapshotId);
        }
    }

    private void storeNowOrLater(String snapshotId) {
        try {
            store(snapshotId);
        } catch (CleaveException failure) {
            LOG.info("The hold of snapshot {} will be changed later: {}", snapshotId, failure.reason());
            job.wakeAfter(RETRY_PAUSE);
        }
    }

    private void catchUp() {
        for (SnapshotHold stored : own(topologies.current())) {
            if (!wanted.containsKey(stored.snapshotId())) {
                onLeftover.accept(stored);
                store(stored.snapshotId());
            }
        }
        wanted.keySet().forEach(this::store);
    }

    private synchronized void store(String snapshotId) {
        catalog.commit(
                topology -> {
                    SnapshotHold hold = wanted.get(snapshotId);
                    List<SnapshotHold> stored = own(topology).stream()
                            .filter(each -> each.snapshotId().equals(snapshotId))
                            .toList();
                    if (hold == null) {
                        return stored.stream()
                                .<Edit>map(each -> new Edit.RemoveEntry(each.key()))
                                .toList();
                    }
                    return stored.contains(hold) ? List.of() : List.of(new Edit.PutEntry(hold.key(), hold.toEntry()));
                },
                Deadline.after(EDIT_WAIT));
    }

    private List<SnapshotHold> own(Topology topology) {
        return SnapshotHold.allIn(topology).stream()
                .filter(hold -> hold.node().equals(topologies.localNode()))
                .toList();
    }
}
