package io.cleave.control.operation;

import io.cleave.model.topology.DocumentCollection;

/**
 * An operation's work on one collection.
 *
 * @param collection the name, which outlives a deleted collection
 * @param bytesToSend between nodes, as planned; zero until the task starts
 */
public record Task(
        String operationId, String collectionId, String collection, Goal goal, Progress progress, long bytesToSend) {
    public static Task queued(String operationId, DocumentCollection collection, Goal goal) {
        return new Task(operationId, collection.id(), collection.name(), goal, new Progress.Queued(), 0);
    }

    public Task at(Progress progress) {
        return new Task(operationId, collectionId, collection, goal, progress, bytesToSend);
    }

    public Task sending(long bytesToSend) {
        return new Task(operationId, collectionId, collection, goal, progress, bytesToSend);
    }

    public boolean hasEnded() {
        return progress.state().hasEnded();
    }
}
