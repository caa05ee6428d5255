package io.cleave.node.coordination.following;

import com.google.common.collect.Comparators;
import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.wire.Codec;
import io.cleave.model.control.Edit;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.concurrent.Job;
import io.cleave.node.cluster.topology.AssignedJobs;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.cluster.transport.Action;
import io.cleave.node.cluster.transport.JsonCodec;
import io.cleave.node.cluster.transport.Transport;
import io.cleave.node.coordination.catalog.Catalog;
import io.cleave.node.coordination.remote.Remotes;
import io.cleave.node.coordination.routing.Documents;
import io.cleave.node.shard.following.Follower;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.TimeGauge;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Runs the followers that fall to this node, by the ids of their collections. */
@Component
public final class FollowJobs extends AssignedJobs<String> {
    private static final Duration RETRY_PAUSE = Duration.ofMillis(500);
    private static final Duration LONGEST_ORPHAN_PAUSE = Duration.ofMinutes(1);
    private static final Duration TIMEOUT = Duration.ofSeconds(5);
    /** Each step holds one answer of a leader. */
    private static final int STEPS_AT_ONCE = 8;

    private static final Action<String, Optional<FollowStatus>> STATUS = new Action<>(
            "following/status", Codec.STRING, JsonCodec.of(FollowStatus.class).optional());

    private final Transport transport;
    private final FollowRun.Services services;
    private final Map<String, FollowStatus.Tracker> trackers = new ConcurrentHashMap<>();
    /** By remote, so that one which hangs holds up no other. */
    private final Map<String, Semaphore> turns = new ConcurrentHashMap<>();

    FollowJobs(
            Topologies topologies,
            Transport transport,
            Remotes remotes,
            Catalog catalog,
            Mirror mirror,
            Documents documents,
            KeyScan keys,
            MeterRegistry meters) {
        super(topologies);
        this.transport = transport;
        services = new FollowRun.Services(remotes, catalog, mirror, documents, keys);
        transport.serve(STATUS, (id, _) -> Optional.ofNullable(trackers.get(id)).map(FollowStatus.Tracker::now));
        TimeGauge.builder("cleave.following.lag", this::longestLag, TimeUnit.MILLISECONDS)
                .strongReference(true)
                .register(meters);
    }

    private long longestLag() {
        return trackers.values().stream()
                .filter(FollowStatus.Tracker::hasLeader)
                .mapToLong(tracker -> tracker.now().lagMillis())
                .max()
                .orElse(0);
    }

    /** Empty while no node that can be reached runs it. */
    public Optional<FollowStatus> status(String id) {
        try {
            return workerOf(id, topologies.current()).flatMap(node -> transport.call(node, STATUS, id, TIMEOUT));
        } catch (CleaveException _) {
            return Optional.empty();
        }
    }

    private boolean isOwn(String id, Topology topology) {
        Follower follower = Follower.ENTRIES.named(topology, id);
        return follower != null
                && !(follower.paused() && topology.collections().containsKey(id))
                && isLocal(workerOf(id, topology));
    }

    @Override
    protected List<String> assignedIn(Topology topology) {
        List<String> own = Follower.ENTRIES.all(topology).keySet().stream()
                .filter(id -> isOwn(id, topology))
                .toList();
        trackers.keySet().retainAll(own);
        return own;
    }

    @Override
    protected Job jobFor(String id) {
        Assignment assignment = new Assignment(id);
        trackers.put(id, assignment.status);
        return retrying(
                "follower " + id, RETRY_PAUSE, () -> wakeAfter(id, assignment.advance()), assignment.status::failed);
    }

    /** One follower, for as long as it falls to this node. Only its job's thread works on it. */
    private final class Assignment {
        private final String id;
        private final FollowStatus.Tracker status = new FollowStatus.Tracker();
        private @Nullable FollowRun run;
        private Duration orphanPause = RETRY_PAUSE;

        Assignment(String id) {
            this.id = id;
        }

        /** Does what is due, and says when to look again. */
        Duration advance() {
            Topology topology = topologies.current();
            Follower follower = Follower.ENTRIES.named(topology, id);
            if (follower == null) {
                return RETRY_PAUSE;
            }
            if (!topology.collections().containsKey(id)) {
                forget(follower);
                return RETRY_PAUSE;
            }
            if (run == null || run.number() != follower.run()) {
                run = begin();
                return run == null ? RETRY_PAUSE : Duration.ZERO;
            }
            Semaphore turn = turns.computeIfAbsent(follower.remote(), _ -> new Semaphore(STEPS_AT_ONCE, true));
            turn.acquireUninterruptibly();
            try {
                Duration pause = run.step();
                orphanPause = RETRY_PAUSE;
                return pause;
            } catch (CleaveException failure) {
                if (failure.code() != ErrorCode.INDEX_NOT_FOUND) {
                    throw failure;
                }
                // A policy deletes a stream's old leaders every day. A new one may only have yet to reach the node that
                // was asked.
                status.orphaned(failure.reason());
                orphanPause = Comparators.min(orphanPause.multipliedBy(2), LONGEST_ORPHAN_PAUSE);
                return orphanPause;
            } finally {
                turn.release();
            }
        }

        /** Lets the leader free its logs, once the follower's collection has been deleted. */
        private void forget(Follower follower) {
            new LeaderLink(services.remotes(), follower.remote()).lease(id, follower.leaderId(), Map.of());
            services.catalog()
                    .commit(_ -> List.of(new Edit.RemoveEntry(Follower.ENTRIES.key(id))), Deadline.after(TIMEOUT));
        }

        /** Commits a run that is this node's alone, or returns null if the work has passed to another. */
        private @Nullable FollowRun begin() {
            // A commit plans again after a conflict, and only its last plan counts.
            AtomicReference<@Nullable Follower> planned = new AtomicReference<>();
            services.catalog()
                    .commit(
                            topology -> {
                                Follower stored = Follower.ENTRIES.named(topology, id);
                                Follower next = stored != null && !stored.paused() && isOwn(id, topology)
                                        ? stored.inNewRun()
                                        : null;
                                planned.set(next);
                                return next == null ? List.of() : List.of(next.storedFor(id));
                            },
                            Deadline.after(TIMEOUT));
            Follower begun = planned.get();
            return begun == null ? null : new FollowRun(services, id, begun, status);
        }
    }
}
