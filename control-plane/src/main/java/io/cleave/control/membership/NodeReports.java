package io.cleave.control.membership;

import io.cleave.control.placement.Usage;
import io.cleave.model.control.ControlProtocol.Report;
import io.cleave.model.control.ControlProtocol.Stage;
import io.cleave.model.control.CoreReport;
import io.cleave.model.control.Vitals;
import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.Node;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pcollections.HashTreePMap;
import org.pcollections.PMap;

/**
 * All that one boot of a node has said.
 *
 * @param formerBootIds the latest boots before this one, whose late reports must not undo it
 * @param complete whether {@code cores} holds every core of the node
 * @param portRefused whether a connection to the node was refused since it was last heard
 */
record NodeReports(
        Node node,
        Stage stage,
        String bootId,
        List<String> formerBootIds,
        long sequence,
        boolean complete,
        PMap<CoreId, CoreReport> cores,
        Usage.Disk disk,
        Vitals vitals,
        Duration heardAt,
        boolean portRefused) {

    private static final int BOOTS_KEPT = 16;

    static NodeReports after(@Nullable NodeReports old, Report report, Duration now) {
        NodeReports sameBoot = old != null && old.bootId.equals(report.bootId()) ? old : null;
        PMap<CoreId, CoreReport> cores = sameBoot == null || report.complete() ? HashTreePMap.empty() : sameBoot.cores;
        cores = cores.minusAll(report.removedCores());
        for (CoreReport core : report.cores()) {
            cores = cores.plus(core.core(), core);
        }
        return new NodeReports(
                report.node(),
                report.stage(),
                report.bootId(),
                sameBoot != null ? sameBoot.formerBootIds : old == null ? List.of() : old.bootIds(),
                report.sequence(),
                report.complete() || (sameBoot != null && sameBoot.complete),
                cores,
                new Usage.Disk(report.diskFreeBytes(), report.diskTotalBytes()),
                report.vitals(),
                now,
                false);
    }

    private List<String> bootIds() {
        return Stream.concat(Stream.of(bootId), formerBootIds.stream())
                .limit(BOOTS_KEPT)
                .toList();
    }

    NodeReports withPortRefused() {
        return new NodeReports(
                node, stage, bootId, formerBootIds, sequence, complete, cores, disk, vitals, heardAt, true);
    }
}
