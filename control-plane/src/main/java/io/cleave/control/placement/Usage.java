package io.cleave.control.placement;

import io.cleave.model.control.CoreReport;
import io.cleave.model.hash.HashSpread;
import io.cleave.model.topology.CoreId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the nodes have said of their disks and their load. Null means that a node has not said. */
public interface Usage {
    CoreReport.@Nullable Size size(String node, CoreId core);

    /** As {@link HashSpread.Part} takes them; empty if the core has none. */
    List<Integer> hashQuantiles(String node, CoreId core);

    @Nullable
    Disk disk(String node);

    record Disk(long freeBytes, long totalBytes) {}

    /** Of the last seconds. */
    default MeasuredLoad load() {
        return MeasuredLoad.NONE;
    }
}
