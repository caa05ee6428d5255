package io.cleave.control.reconcile;

import io.cleave.model.control.CoreReport;
import io.cleave.model.control.CoreReport.Phase;
import io.cleave.model.control.CoreReport.Proposal;
import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Shard;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The decisions that every shard needs, operation or none: in-sync sets, failover, and opening a new shard. */
public final class ShardUpkeep {
    private ShardUpkeep() {}

    /** The collection as the reports say it should be. It equals the given one if nothing is to be done. */
    public static DocumentCollection next(DocumentCollection collection, Reports reports) {
        return collection.withEachShard(shard -> {
            CoreId core = collection.coreOf(shard);
            return open(core, failOver(core, acceptProposal(core, shard, reports), reports), reports);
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
        return proposal != null && proposal.revision() == shard.revision()
                ? shard.withInSync(proposal.inSync())
                : shard;
    }

    private static Shard failOver(CoreId core, Shard shard, Reports reports) {
        if (reports.isLive(shard.primary()) && !primaryIs(Phase.FAILED, core, shard, reports)) {
            return shard;
        }
        for (String successor : shard.inSync()) {
            CoreReport report = reports.of(successor, core);
            // Only a copy that has opened its data may succeed: being listed says nothing of a replaced disk.
            boolean fit = report != null && report.phase() == Phase.REPLICATING && reports.isLive(successor);
            if (fit && !successor.equals(shard.primary())) {
                Set<String> survivors = new HashSet<>(shard.inSync());
                survivors.remove(shard.primary());
                return shard.promote(successor).withInSync(survivors);
            }
        }
        return shard;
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
