package io.cleave.node.coordination.backup.schedule;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.concurrent.Futures;
import io.cleave.model.control.Edit;
import io.cleave.model.error.CleaveException;
import io.cleave.model.topology.Restore;
import io.cleave.node.cluster.concurrent.Job;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.access.Gate;
import io.cleave.node.coordination.backup.SnapshotRunner;
import io.cleave.node.coordination.catalog.Catalog;
import io.cleave.node.coordination.names.IndexResolver;
import io.cleave.node.shard.repository.Repositories;
import io.cleave.node.shard.repository.Snapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** Takes and expires the snapshots of policies, and records what came of that. */
@Component
public final class PolicyRuns {
    private static final Logger LOG = LoggerFactory.getLogger(PolicyRuns.class);
    private static final Duration EDIT_WAIT = Duration.ofSeconds(10);
    private static final int MAX_REASON = 1000;

    private final Topologies topologies;
    private final Catalog catalog;
    private final IndexResolver resolver;
    private final Repositories repositories;
    private final SnapshotRunner runner;
    private final Gate gate;

    PolicyRuns(
            Topologies topologies,
            Catalog catalog,
            IndexResolver resolver,
            Repositories repositories,
            SnapshotRunner runner,
            Gate gate) {
        this.topologies = topologies;
        this.catalog = catalog;
        this.resolver = resolver;
        this.repositories = repositories;
        this.runner = runner;
        this.gate = gate;
    }

    /** Oldest first. Clusters that share a repository may have policies of one name, and leave each other's snapshots alone. */
    List<Snapshot> snapshotsOf(SnapshotPolicy policy) {
        return repositories.open(policy.repository()).snapshots().stream()
                .filter(snapshot ->
                        snapshot.metadata().entrySet().containsAll(marks(policy).entrySet()))
                .toList();
    }

    private Map<String, Object> marks(SnapshotPolicy policy) {
        return Map.of(
                "policy", policy.id(), "cluster_uuid", topologies.current().clusterId());
    }

    /** Returns once the snapshot is listed. */
    CompletableFuture<Snapshot> begin(SnapshotPolicy policy, String name) {
        return gate.asCluster()
                .run(() -> runner.begin(
                        repositories.open(policy.repository()), policy.request().order(name, resolver, marks(policy))));
    }

    /** Starts a snapshot outside the schedule, and returns its name. */
    public String execute(SnapshotPolicy policy) {
        String name = policy.snapshotName(Instant.now(), UUID.randomUUID().toString());
        long start = System.currentTimeMillis();
        CompletableFuture<Snapshot> outcome = begin(policy, name);
        new Job(
                        "snapshot " + name,
                        () -> {
                            PolicyHistory.Run run = Futures.await(outcome.handle((ended, fault) ->
                                    ended != null ? PolicyHistory.Run.of(ended) : failure(name, start, fault)));
                            record(policy, history -> history.with(run));
                        },
                        (job, failure) -> {
                            LOG.info(
                                    "The outcome of the snapshot [{}] will be recorded later: {}",
                                    name,
                                    failure.getMessage());
                            job.wakeAfter(EDIT_WAIT);
                        })
                .wake();
        return name;
    }

    static PolicyHistory.Run failure(String snapshot, long startMillis, Throwable fault) {
        String reason = CleaveException.of(fault).reason();
        return new PolicyHistory.Run(
                snapshot,
                startMillis,
                System.currentTimeMillis(),
                reason.substring(0, Math.min(reason.length(), MAX_REASON)));
    }

    /** Deletes what the policy no longer keeps, but for snapshots that are being restored. */
    public void expire(SnapshotPolicy policy) {
        Set<String> inUse = Restore.allIn(topologies.current()).values().stream()
                .map(Restore::snapshotId)
                .collect(Collectors.toSet());
        List<Snapshot> expired = policy.retention().expired(snapshotsOf(policy), Instant.now()).stream()
                .filter(snapshot -> !inUse.contains(snapshot.id()))
                .toList();
        if (!expired.isEmpty()) {
            var _ = repositories.open(policy.repository()).delete(expired);
            record(policy, history -> history.withDeleted(expired.size()));
        }
    }

    void record(SnapshotPolicy policy, UnaryOperator<PolicyHistory> change) {
        catalog.commit(
                topology -> {
                    PolicyHistory old = PolicyHistory.of(topology, policy.id());
                    PolicyHistory next = change.apply(old);
                    return next.equals(old) || !SnapshotPolicy.ENTRIES.exists(topology, policy.id())
                            ? List.of()
                            : List.of(new Edit.PutEntry(PolicyHistory.keyOf(policy.id()), next.toEntry()));
                },
                Deadline.after(EDIT_WAIT));
    }
}
