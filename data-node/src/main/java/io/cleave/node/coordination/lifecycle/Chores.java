package io.cleave.node.coordination.lifecycle;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.lifecycle.Chore;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.concurrent.Job;
import io.cleave.node.cluster.topology.AssignedJobs;
import io.cleave.node.cluster.topology.ControlPlane;
import io.cleave.node.cluster.topology.Rerouting;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.catalog.Rollovers;
import io.cleave.node.coordination.routing.Documents;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.springframework.stereotype.Component;

/** Does the chores that the topology gives to this node, and records each outcome. After a restart it does them again. */
@Component
final class Chores extends AssignedJobs<Chore> {
    private static final Duration RETRY_PAUSE = Duration.ofSeconds(2);

    private final ControlPlane controlPlane;
    private final Documents documents;
    private final Rollovers rollovers;

    Chores(Topologies topologies, ControlPlane controlPlane, Documents documents, Rollovers rollovers) {
        super(topologies);
        this.controlPlane = controlPlane;
        this.documents = documents;
        this.rollovers = rollovers;
    }

    @Override
    protected List<Chore> assignedIn(Topology topology) {
        return Chore.open(topology).stream()
                .filter(chore -> isLocal(chore.worker(topology)))
                .toList();
    }

    @Override
    protected Job jobFor(Chore chore) {
        return retrying(
                "chore of operation " + chore.operationId(),
                RETRY_PAUSE,
                () -> controlPlane.edit(List.of(chore.outcome(attempt(chore))), Deadline.after(Rerouting.PATIENCE)));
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
}
