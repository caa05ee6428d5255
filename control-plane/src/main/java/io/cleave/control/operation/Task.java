package io.cleave.control.operation;

import io.cleave.control.placement.Plan;
import io.cleave.model.topology.DocumentCollection;
import java.util.Map;

/**
 * An operation's work on one collection.
 *
 * @param collection the name, which outlives a deleted collection
 * @param bytesToSend between nodes, as planned; zero until the task starts
 * @param peakDiskBytes by node, as planned; other requests leave this much free while the task runs
 */
public record Task(
        String operationId,
        String collectionId,
        String collection,
        Goal goal,
        Progress progress,
        long bytesToSend,
        Map<String, Long> peakDiskBytes) {
    public static Task queued(String operationId, DocumentCollection collection, Goal goal) {
        return new Task(operationId, collection.id(), collection.name(), goal, new Progress.Queued(), 0, Map.of());
    }

    public Task at(Progress progress) {
        return new Task(operationId, collectionId, collection, goal, progress, bytesToSend, peakDiskBytes);
    }

    public Task withGoal(Goal goal) {
        return new Task(operationId, collectionId, collection, goal, progress, bytesToSend, peakDiskBytes);
    }

    public Task started(Plan plan, Progress first) {
        return new Task(operationId, collectionId, collection, goal, first, plan.bytesToSend(), plan.peakDiskBytes());
    }

    public boolean hasEnded() {
        return progress.state().hasEnded();
    }
}
