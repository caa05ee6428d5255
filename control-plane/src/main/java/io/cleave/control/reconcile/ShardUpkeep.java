package io.cleave.control.reconcile;

import io.cleave.model.control.CoreReport;
import io.cleave.model.control.CoreReport.Phase;
import io.cleave.model.control.CoreReport.Proposal;
import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Shard;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The decisions that every shard needs, operation or none: in-sync sets, failover, and opening a new shard. */
public final class ShardUpkeep {
    private ShardUpkeep() {}

    /** The collection as the reports say it should be. It equals the given one if nothing is to be done. */
    public static DocumentCollection next(DocumentCollection collection, Reports reports) {
        return collection.withEachShard(shard -> {
            CoreId core = collection.coreOf(shard);
            Shard led = failOver(core, acceptProposal(core, shard, reports), reports);
            return open(core, noteFault(core, led, reports), reports);
        });
    }

    /** The primary's report, unless it dates from an earlier term. */
    static @Nullable CoreReport ofPrimary(CoreId core, Shard shard, Reports reports) {
        CoreReport report = reports.of(shard.primary(), core);
        return report != null && report.term() == shard.term() ? report : null;
    }

    static boolean primaryIs(Phase phase, CoreId core, Shard shard, Reports reports) {
        CoreReport report = ofPrimary(core, shard, reports);
        return report != null && report.phase() == phase && reports.isLive(shard.primary());
    }

    /** Whether every copy that can be in sync is. */
    static boolean isReplicated(CoreId core, Shard shard, Reports reports) {
        return shard.copies().stream().allMatch(node -> shard.inSync().contains(node) || isLost(node, core, reports));
    }

    private static Shard acceptProposal(CoreId core, Shard shard, Reports reports) {
        CoreReport report = ofPrimary(core, shard, reports);
        Proposal proposal = report == null ? null : report.proposal();
        if (proposal == null || proposal.revision() != shard.revision()) {
            return shard;
        }
        // A primary that is itself cut off would drop the very copies that must take over from it.
        boolean dropsCopies = !proposal.inSync().containsAll(shard.inSync());
        return dropsCopies && reports.mayBeCutOff(shard.primary()) ? shard : shard.withInSync(proposal.inSync());
    }

    /** Whether the node leads a shard of which a copy elsewhere can take over, now or once it has caught up. */
    public static boolean awaitsHandOver(String node, DocumentCollection collection, Reports reports) {
        return collection
                .shards()
                .filter(shard -> shard.primary().equals(node) && shard.state().hasServed())
                .anyMatch(shard -> shard.copies().stream()
                        .anyMatch(
                                copy -> !reports.isLeaving(copy) && !isLost(copy, collection.coreOf(shard), reports)));
    }

    private static Shard failOver(CoreId core, Shard shard, Reports reports) {
        boolean lost = !reports.isLive(shard.primary()) || primaryIs(Phase.FAILED, core, shard, reports);
        if (!lost && !reports.isLeaving(shard.primary())) {
            return shard;
        }
        List<String> others = shard.copies().stream()
                .filter(node -> !node.equals(shard.primary()) && reports.isLive(node) && !reports.isLeaving(node))
                .toList();
        for (String successor : others) {
            CoreReport report = reports.of(successor, core);
            // Only a copy that has opened its data may succeed: being listed says nothing of a replaced disk.
            if (shard.inSync().contains(successor) && report != null && report.phase() == Phase.REPLICATING) {
                Set<String> survivors = new HashSet<>(shard.inSync());
                survivors.remove(shard.primary());
                return shard.promote(successor).withInSync(survivors);
            }
        }
        // A shard that has never served has nothing to lose.
        return shard.state() == Shard.State.CREATING && !reports.isLive(shard.primary()) && !others.isEmpty()
                ? shard.restartFrom(others.getFirst())
                : shard;
    }

    /** A failed core starts again every few seconds, which is no sign that it is mended. */
    private static Shard noteFault(CoreId core, Shard shard, Reports reports) {
        CoreReport report = ofPrimary(core, shard, reports);
        if (report == null || report.phase() == Phase.STARTING) {
            return shard;
        }
        boolean known = (report.failure() == null) == (shard.fault() == null);
        return known ? shard : shard.withFault(report.failure());
    }

    private static Shard open(CoreId core, Shard shard, Reports reports) {
        boolean ready = shard.state() == Shard.State.CREATING
                && primaryIs(Phase.CAUGHT_UP, core, shard, reports)
                && isReplicated(core, shard, reports);
        return ready ? shard.withState(Shard.State.ACTIVE) : shard;
    }

    private static boolean isLost(String node, CoreId core, Reports reports) {
        CoreReport report = reports.of(node, core);
        return !reports.isLive(node) || (report != null && report.phase() == Phase.FAILED);
    }
}
