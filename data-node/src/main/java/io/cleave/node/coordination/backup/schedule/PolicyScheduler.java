package io.cleave.node.coordination.backup.schedule;

import io.cleave.engine.support.concurrent.Futures;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.concurrent.Job;
import io.cleave.node.cluster.topology.AssignedJobs;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.shard.repository.Snapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.springframework.stereotype.Component;

/**
 * Runs the policies when they are due, on one live data node. The repository, and not this node, knows whether a run has
 * happened: its snapshot's name follows from the time that it was due. So a run happens once whichever process dies, and needs no
 * control plane.
 */
@Component
final class PolicyScheduler extends AssignedJobs<SnapshotPolicy> {
    private static final int ATTEMPTS = 3;
    private static final Duration RETRY_PAUSE = Duration.ofSeconds(15);

    /** A longer sleep would miss a correction of the clock. */
    private static final Duration LONGEST_SLEEP = Duration.ofMinutes(1);

    private final PolicyRuns runs;

    PolicyScheduler(Topologies topologies, PolicyRuns runs) {
        super(topologies);
        this.runs = runs;
    }

    @Override
    protected List<SnapshotPolicy> assignedIn(Topology topology) {
        List<SnapshotPolicy> all =
                List.copyOf(SnapshotPolicy.ENTRIES.all(topology).values());
        return !all.isEmpty() && isWorker(topology) ? all : List.of();
    }

    /** One node runs all policies, since they may share a repository. */
    private boolean isWorker(Topology topology) {
        return !topology.entries().containsKey(SnapshotPolicy.STOPPED_ENTRY)
                && isLocal(workerOf("snapshot policies", topology));
    }

    @Override
    protected Job jobFor(SnapshotPolicy policy) {
        return retrying(
                "snapshot policy [%s]".formatted(policy.id()), RETRY_PAUSE, () -> wakeAfter(policy, advance(policy)));
    }

    /** Does what is due, and says when to look again. Of several times that have passed, only the latest counts. */
    private Duration advance(SnapshotPolicy policy) {
        Instant now = Instant.now();
        long settled = PolicyHistory.of(topologies.current(), policy.id()).settledMillis();
        Instant since = Instant.ofEpochMilli(Math.max(settled, policy.modified().toEpochMilli()));
        Optional<Instant> due = policy.schedule().between(since, now).reduce((_, later) -> later);
        if (due.isEmpty()) {
            return Collections.min(List.of(
                    LONGEST_SLEEP, Duration.between(now, policy.schedule().after(now))));
        }
        return run(policy, due.get()) ? Duration.ZERO : RETRY_PAUSE;
    }

    /** Whether the run is over: an attempt has succeeded, or all have failed. */
    private boolean run(SnapshotPolicy policy, Instant due) {
        for (int attempt = 1; ; attempt++) {
            String name = policy.snapshotName(due, topologies.current().clusterId() + attempt);
            long start = System.currentTimeMillis();
            Snapshot ended;
            try {
                List<Snapshot> snapshots = runs.snapshotsOf(policy);
                if (snapshots.stream().anyMatch(Snapshot::isRunning)) {
                    return false;
                }
                Optional<Snapshot> earlier = snapshots.stream()
                        .filter(snapshot -> snapshot.name().equals(name))
                        .findAny();
                ended = earlier.isPresent() ? earlier.get() : Futures.await(runs.begin(policy, name));
            } catch (CleaveException failure) {
                // A refusal, as for a red collection, leaves nothing in the repository, and so uses up no attempt.
                if (failure.code() != ErrorCode.CONCURRENT_SNAPSHOT_EXECUTION) {
                    runs.record(policy, history -> history.with(PolicyRuns.failure(name, start, failure)));
                }
                return false;
            }
            if (ended.failure() == null || attempt == ATTEMPTS) {
                runs.record(policy, history -> history.with(PolicyHistory.Run.of(ended)));
                // Another policy's snapshot may hold the repository. The run then stays due, and finds its snapshot
                // next time.
                if (ended.failure() == null) {
                    runs.expire(policy);
                }
                runs.record(policy, history -> history.settled(due));
                return true;
            }
        }
    }
}
