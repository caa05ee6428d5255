package io.cleave.node.cluster.topology;

import static java.util.Objects.requireNonNull;

import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.concurrent.Job;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.context.SmartLifecycle;

/** Keeps one running job for each piece of work that the topology gives to this node, for as long as it does. */
public abstract class AssignedJobs<W> implements SmartLifecycle {
    protected final Topologies topologies;

    private final Map<W, Job> jobs = new HashMap<>();
    private volatile boolean running;

    protected AssignedJobs(Topologies topologies) {
        this.topologies = topologies;
    }

    protected abstract List<W> assignedIn(Topology topology);

    protected abstract Job jobFor(W work);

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
