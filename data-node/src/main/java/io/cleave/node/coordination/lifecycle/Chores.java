package io.cleave.node.coordination.lifecycle;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.lifecycle.Chore;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.concurrent.Job;
import io.cleave.node.cluster.topology.ControlPlane;
import io.cleave.node.cluster.topology.Rerouting;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.catalog.Rollovers;
import io.cleave.node.coordination.routing.Documents;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.stereotype.Component;

/** Does the chores that the topology gives to this node, and records each outcome. After a restart it does them again. */
@Component
final class Chores implements SmartLifecycle {
    private static final Logger LOG = LoggerFactory.getLogger(Chores.class);
    private static final Duration RETRY_PAUSE = Duration.ofSeconds(2);

    private final Topologies topologies;
    private final ControlPlane controlPlane;
    private final Documents documents;
    private final Rollovers rollovers;
    private final Map<Chore, Job> jobs = new HashMap<>();
    private volatile boolean running;

    Chores(Topologies topologies, ControlPlane controlPlane, Documents documents, Rollovers rollovers) {
        this.topologies = topologies;
        this.controlPlane = controlPlane;
        this.documents = documents;
        this.rollovers = rollovers;
    }

    private synchronized void review(Topology topology) {
        List<Chore> own = running
                ? Chore.open(topology).stream()
                        .filter(chore -> chore.worker(topology).equals(Optional.of(topologies.localNode())))
                        .toList()
                : List.of();
        List.copyOf(jobs.keySet()).stream()
                .filter(chore -> !own.contains(chore))
                .forEach(chore -> requireNonNull(jobs.remove(chore)).stop());
        own.forEach(chore -> jobs.computeIfAbsent(chore, this::begin));
    }

    private Job begin(Chore chore) {
        Job job = new Job(
                "chore " + chore.operationId(),
                () -> controlPlane.edit(List.of(chore.outcome(attempt(chore))), Deadline.after(Rerouting.PATIENCE)),
                (again, failure) -> {
                    LOG.info("Operation {} must wait: {}", chore.operationId(), failure.getMessage());
                    again.wakeAfter(RETRY_PAUSE);
                });
        job.wake();
        return job;
    }

    /** Returns why the chore cannot be done, or nothing once it is. It throws what may pass by itself. */
    private String attempt(Chore chore) {
        Deadline deadline = Deadline.after(Rerouting.PATIENCE);
        try {
            switch (chore.kind()) {
                case ROLLOVER -> rollovers.ensureRolledOver(chore.collectionId(), chore.argument(), deadline);
                case FORCE_MERGE ->
                    documents.forceMerge(chore.collectionId(), Integer.parseInt(chore.argument()), deadline);
            }
            return "";
        } catch (CleaveException failure) {
            if (Set.of(ErrorCode.CONTROL_PLANE_UNAVAILABLE, ErrorCode.CONCURRENT_EDIT)
                    .contains(failure.code())) {
                throw failure;
            }
            return failure.reason();
        }
    }

    @Override
    public void start() {
        running = true;
        topologies.onChange(this::review);
    }

    @Override
    public void stop() {
        running = false;
        review(topologies.current());
    }

    @Override
    public boolean isRunning() {
        return running;
    }
}
