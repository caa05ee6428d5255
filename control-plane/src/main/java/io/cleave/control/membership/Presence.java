package io.cleave.control.membership;

import io.cleave.control.placement.Usage;
import io.cleave.model.control.ControlProtocol.Report;
import io.cleave.model.control.ControlProtocol.Stage;
import io.cleave.model.control.CoreReport;
import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.Node;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.pcollections.HashTreePMap;
import org.pcollections.PMap;

/**
 * All that one boot of a node has said.
 *
 * @param formerBootId the boot before this one, whose late reports must not undo it
 * @param complete whether {@code cores} holds every core of the node
 * @param portRefused whether a connection to the node was refused since it was last heard
 */
record Presence(
        Node node,
        Stage stage,
        String bootId,
        String formerBootId,
        long sequence,
        boolean complete,
        PMap<CoreId, CoreReport> cores,
        Usage.Disk disk,
        Duration heardAt,
        boolean portRefused) {

    static Presence after(@Nullable Presence old, Report report, Duration now) {
        Presence sameBoot = old != null && old.bootId.equals(report.bootId()) ? old : null;
        PMap<CoreId, CoreReport> cores = sameBoot == null || report.complete() ? HashTreePMap.empty() : sameBoot.cores;
        cores = cores.minusAll(report.removedCores());
        for (CoreReport core : report.cores()) {
            cores = cores.plus(core.core(), core);
        }
        return new Presence(
                report.node(),
                report.stage(),
                report.bootId(),
                sameBoot != null ? sameBoot.formerBootId : old == null ? "" : old.bootId,
                report.sequence(),
                report.complete() || (sameBoot != null && sameBoot.complete),
                cores,
                new Usage.Disk(report.diskFreeBytes(), report.diskTotalBytes()),
                now,
                false);
    }

    Presence withPortRefused() {
        return new Presence(node, stage, bootId, formerBootId, sequence, complete, cores, disk, heardAt, true);
    }
}
