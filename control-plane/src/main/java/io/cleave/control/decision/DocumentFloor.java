package io.cleave.control.decision;

import io.cleave.control.operation.Goal;
import io.cleave.control.placement.PlanInput;
import io.cleave.control.placement.Refusal;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Health;

/** Keeps a copy that has lost its documents, as after a load that failed, from taking the place of one that serves. */
public final class DocumentFloor {
    private DocumentFloor() {}

    /** Refuses a copy with the documents of {@code built}, if they are fewer than its goal needs. */
    public static void require(Goal.Copy goal, DocumentCollection built, PlanInput survey) {
        String name = goal.copy().name();
        long documents = count(built, survey);
        Long minDocs = goal.minDocs();
        if (minDocs != null) {
            if (documents < minDocs) {
                throw Refusal.of(
                        "the new [%s] has %d documents, and [min_docs] is %d".formatted(name, documents, minDocs));
            }
            return;
        }
        DocumentCollection incumbent = survey.topology().named(name);
        if (incumbent == null) {
            return;
        }
        if (Health.of(survey.topology(), incumbent).status() == Health.Colour.RED) {
            throw Refusal.of("[%s] is red, so the documents that would be replaced cannot be counted; give [min_docs]"
                    .formatted(name));
        }
        long live = count(incumbent, survey);
        if (2 * documents < live) {
            throw Refusal.of(
                    "the new [%s] has %d documents, less than half of the %d that it would replace; give [min_docs] to allow that"
                            .formatted(name, documents, live));
        }
    }

    private static long count(DocumentCollection collection, PlanInput survey) {
        return collection.owners().stream()
                .mapToLong(shard -> survey.size(collection, shard).documents())
                .sum();
    }
}
