package io.cleave.node.cluster.config;

import io.cleave.model.units.ByteSize;
import java.util.ArrayList;
import java.util.List;

/**
 * What the machine gives this process. A limit that is not known is {@link Long#MAX_VALUE}.
 *
 * @param memoryBytes of the machine, or of the container if that has a limit
 * @param swapBytes that this process's memory could be moved to
 */
record Host(long fileDescriptors, long memoryMaps, long memoryBytes, long swapBytes, long heapBytes) {
    private static final long DESCRIPTORS = 65_535;
    private static final long MAPS = 262_144;
    private static final long LARGEST_HEAP = 31L << 30;

    /** What will hurt in production, each with its cure. */
    List<String> warnings() {
        List<String> warnings = new ArrayList<>();
        if (fileDescriptors < DESCRIPTORS) {
            warnings.add(
                    "This process may open only %d files, and each segment, log and connection takes one. Raise the limit (ulimit -n, or LimitNOFILE) to %d"
                            .formatted(fileDescriptors, DESCRIPTORS));
        }
        if (memoryMaps < MAPS) {
            warnings.add(
                    "This process may have only %d memory maps, and each index file takes one. Set the sysctl vm.max_map_count to %d"
                            .formatted(memoryMaps, MAPS));
        }
        if (swapBytes > 0) {
            warnings.add(
                    "This process's memory can be swapped out, which can stall it until it is taken for dead. Turn swap off, or set MemorySwapMax=0 for its service");
        }
        if (heapBytes > memoryBytes / 2) {
            warnings.add(
                    "The heap of %s is more than half of the %s of memory, which starves the page cache that searches read from. Lower -Xmx"
                            .formatted(ByteSize.format(heapBytes), ByteSize.format(memoryBytes)));
        }
        if (heapBytes > LARGEST_HEAP) {
            warnings.add(
                    "The heap of %s is near or past 32gb, where pointers double in size. Lower -Xmx to 31g, and leave the rest to the page cache"
                            .formatted(ByteSize.format(heapBytes)));
        }
        return warnings;
    }
}
