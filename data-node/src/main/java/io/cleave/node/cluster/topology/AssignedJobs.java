package io.cleave.node.cluster.topology;

import static java.util.Objects.requireNonNull;

import io.cleave.model.error.CleaveException;
import io.cleave.model.hash.HashRange;
import io.cleave.model.topology.Node;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.concurrent.Job;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.SmartLifecycle;

/** Keeps one running job for each piece of work that the topology gives to this node, for as long as it does. */
public abstract class AssignedJobs<W> implements SmartLifecycle {
    private static final Logger LOG = LoggerFactory.getLogger(AssignedJobs.class);

    protected final Topologies topologies;

    private final Map<W, Job> jobs = new HashMap<>();
    private volatile boolean running;

    protected AssignedJobs(Topologies topologies) {
        this.topologies = topologies;
    }

    protected abstract List<W> assignedIn(Topology topology);

    protected abstract Job jobFor(W work);

    /** Spreads work over the live data nodes, and moves none but that of a node which comes or goes. */
    protected static Optional<String> workerOf(String work, Topology topology) {
        return topology.nodes().values().stream()
                .filter(node -> node.live() && node.holdsData())
                .map(Node::name)
                .min(Comparator.comparingInt(node -> HashRange.hash(node + work)));
    }

    protected final boolean isLocal(Optional<String> worker) {
        return worker.equals(Optional.of(topologies.localNode()));
    }

    /** A job that logs each failure, and tries again after a pause. */
    protected static Job retrying(String name, Duration pause, Job.Task task) {
        return retrying(name, pause, task, _ -> true);
    }

    /** The same for one that keeps the reason of each failure, and says whether it is new and so worth logging. */
    protected static Job retrying(String name, Duration pause, Job.Task task, Predicate<String> noteFailure) {
        return new Job(name, task, (again, failure) -> {
            String reason = CleaveException.of(failure).reason();
            if (noteFailure.test(reason)) {
                LOG.warn("The {} must wait: {}", name, reason);
            }
            again.wakeAfter(pause);
        });
    }

    private synchronized void review(Topology topology) {
        List<W> own = running ? assignedIn(topology) : List.of();
        List.copyOf(jobs.keySet()).stream()
                .filter(work -> !own.contains(work))
                .forEach(work -> requireNonNull(jobs.remove(work)).stop());
        for (W work : own) {
            if (!jobs.containsKey(work)) {
                Job job = jobFor(work);
                jobs.put(work, job);
                job.wake();
            }
        }
    }

    /** Does nothing if the work is no longer this node's. */
    protected final synchronized void wakeAfter(W work, Duration delay) {
        Optional.ofNullable(jobs.get(work)).ifPresent(job -> job.wakeAfter(delay));
    }

    @Override
    public final void start() {
        running = true;
        topologies.onChange(this::review);
    }

    @Override
    public final void stop() {
        running = false;
        review(topologies.current());
    }

    @Override
    public final boolean isRunning() {
        return running;
    }
}
