package io.cleave.control.placement;

import io.cleave.model.control.CoreReport;
import io.cleave.model.topology.CoreId;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The nodes' reports, less the disk that other plans may yet use. */
public record ReservedUsage(Usage reported, Map<String, Long> bytesByNode) implements Usage {
    @Override
    public CoreReport.@Nullable Size size(String node, CoreId core) {
        return reported.size(node, core);
    }

    @Override
    public List<Integer> hashQuantiles(String node, CoreId core) {
        return reported.hashQuantiles(node, core);
    }

    @Override
    public @Nullable Disk disk(String node) {
        Disk disk = reported.disk(node);
        return disk == null
                ? null
                : new Disk(Math.max(0, disk.freeBytes() - bytesByNode.getOrDefault(node, 0L)), disk.totalBytes());
    }

    @Override
    public MeasuredLoad load() {
        return reported.load();
    }
}
