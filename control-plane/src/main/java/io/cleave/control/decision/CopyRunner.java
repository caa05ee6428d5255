package io.cleave.control.decision;

import io.cleave.control.membership.Membership;
import io.cleave.control.operation.Goal;
import io.cleave.control.operation.Progress;
import io.cleave.control.operation.Succession;
import io.cleave.control.reconcile.Reports;
import io.cleave.control.reconcile.ShardUpkeep;
import io.cleave.control.state.Draft;
import io.cleave.model.control.CoreReport;
import io.cleave.model.control.CoreReport.Phase;
import io.cleave.model.error.CleaveException;
import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.Definition;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Shard;
import java.time.Duration;
import java.util.Map;

/** Watches over a serving copy while it is made, out of sight, and then gives it its name in one change. */
final class CopyRunner {
    private final Draft draft;
    private final Membership membership;
    private final Duration nodeAbsence;

    CopyRunner(Draft draft, Membership membership, Duration nodeAbsence) {
        this.draft = draft;
        this.membership = membership;
        this.nodeAbsence = nodeAbsence;
    }

    Progress advance(DocumentCollection source, Goal.Copy goal) {
        Reports reports = membership.reports(draft.topology());
        DocumentCollection copy =
                ShardUpkeep.next(draft.topology().collection(goal.copy().id()), reports);
        draft.put(copy);
        try {
            copy.owners()
                    .forEach(shard -> shard.copies()
                            .forEach(node -> reports.requirePresent(
                                    node,
                                    copy.coreOf(shard),
                                    nodeAbsence,
                                    "shard %d of [%s] could not be made".formatted(shard.id(), copy.name()))));
            if (!copy.owners().stream().allMatch(shard -> isReady(copy.coreOf(shard), shard, reports))) {
                return new Progress.Staging();
            }
            publish(source, copy, Succession.to(goal, source, draft.topology()));
            return new Progress.Completed();
        } catch (CleaveException failure) {
            Editor.delete(draft, copy.id());
            return new Progress.Failed(failure.code(), failure.reason());
        }
    }

    private static boolean isReady(CoreId core, Shard shard, Reports reports) {
        return shard.inSync().equals(shard.copies())
                && shard.copies().stream().allMatch(node -> {
                    CoreReport report = reports.of(node, core);
                    return report != null
                            && reports.isLive(node)
                            && !report.size().settling()
                            && report.phase() == (node.equals(shard.primary()) ? Phase.SERVING : Phase.REPLICATING);
                });
    }

    private void publish(DocumentCollection source, DocumentCollection copy, Succession succession) {
        Map<String, Map<String, Object>> aliases = Map.of();
        if (succession.previous() != null) {
            Editor.delete(draft, succession.previous().id());
        }
        DocumentCollection incumbent = succession.incumbent();
        if (incumbent != null) {
            aliases = incumbent.definition().aliases();
            String previousName = Succession.previousName(copy.name());
            draft.put(redefined(incumbent, incumbent.definition().mapping(), Map.of())
                    .publishedAs(previousName));
            draft.putInEntry(Succession.DISPLACED, previousName, incumbent.id());
        }
        // The source's mapping as it is now, for the copy may hold fields that were added after it was staged.
        draft.put(redefined(copy, source.definition().mapping(), aliases).publishedAs(copy.name()));
    }

    private static DocumentCollection redefined(
            DocumentCollection collection, Map<String, Object> mapping, Map<String, Map<String, Object>> aliases) {
        Definition old = collection.definition();
        return collection.withDefinition(
                new Definition(old.version() + 1, old.replicas(), old.settings(), mapping, aliases));
    }
}
