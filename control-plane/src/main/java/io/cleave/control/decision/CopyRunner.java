package io.cleave.control.decision;

import io.cleave.control.membership.Membership;
import io.cleave.control.operation.Goal;
import io.cleave.control.operation.Progress;
import io.cleave.control.operation.Succession;
import io.cleave.control.placement.Refusal;
import io.cleave.control.reconcile.Reports;
import io.cleave.control.reconcile.ShardUpkeep;
import io.cleave.control.state.Draft;
import io.cleave.model.control.CoreReport;
import io.cleave.model.control.CoreReport.Phase;
import io.cleave.model.definition.AliasOptions;
import io.cleave.model.definition.Definition;
import io.cleave.model.error.CleaveException;
import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Shard;
import io.cleave.model.topology.SnapshotHold;
import java.time.Duration;
import java.util.Objects;
import java.util.stream.Stream;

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
            Succession succession = Succession.to(goal, source, draft.topology());
            if (mustWait(goal, succession)) {
                return new Progress.Staging();
            }
            DocumentFloor.require(goal, copy, draft.survey(membership));
            publish(source, copy, goal, succession);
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

    /** For the incumbent to report its size, or for a snapshot to be done with the collection that would be deleted. */
    private boolean mustWait(Goal.Copy goal, Succession succession) {
        DocumentCollection incumbent = succession.incumbent();
        DocumentCollection previous = succession.previous();
        return (incumbent != null
                        && goal.minDocs() == null
                        && !Planning.hasSizes(incumbent, draft.topology(), membership))
                || (previous != null
                        && SnapshotHold.on(draft.topology(), previous.id()).isPresent());
    }

    /** The node checked this when it asked, but the aliases may have changed while the copy was made. */
    private void requireJoinable(String alias, AliasOptions options) {
        boolean clashes = draft.topology().named(alias) != null
                || draft.topology().published().stream()
                        .flatMap(member ->
                                Stream.ofNullable(member.definition().aliases().get(alias)))
                        .anyMatch(other -> other.stream() || (other.isWriteIndex() && options.isWriteIndex()));
        if (clashes) {
            throw Refusal.of(
                    "the alias [%s] has meanwhile become an index or a data stream, or has got another write index"
                            .formatted(alias));
        }
    }

    private void publish(DocumentCollection source, DocumentCollection copy, Goal.Copy goal, Succession succession) {
        if (succession.previous() != null) {
            Editor.delete(draft, succession.previous().id());
        }
        DocumentCollection incumbent = succession.incumbent();
        // From both as they are now: the copy may hold fields that were added after it was staged.
        Definition definition = goal.copy()
                .definition(source.definition(), incumbent == null ? null : incumbent.definition(), goal.placement());
        if (incumbent == null) {
            definition.aliases().forEach(this::requireJoinable);
            Editor.reviseCatalog(draft);
            draft.put(Replacements.published(copy, copy.name(), definition, draft.now()));
        } else {
            Duration kept = Objects.requireNonNullElse(goal.keepPrevious(), Succession.KEPT_BY_DEFAULT);
            Replacements.replace(draft, incumbent, draft.now().plus(kept), copy, definition);
        }
    }
}
