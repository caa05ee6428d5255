package io.cleave.node.coordination.status;

import static io.cleave.engine.support.json.Json.object;

import com.sun.management.OperatingSystemMXBean;
import com.sun.management.UnixOperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryManagerMXBean;
import java.lang.management.MemoryPoolMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A node's machine or container, and its process.
 *
 * @param loads the load averages that the system tells: of 1, 5 and 15 minutes
 * @param cpuPercent of the whole machine, since the reading before
 * @param openFiles null where the system does not tell, like {@code maxFiles}
 */
public record Machine(
        long timestamp,
        int processors,
        int cpuPercent,
        List<Double> loads,
        long memoryBytes,
        long freeMemoryBytes,
        long swapBytes,
        long freeSwapBytes,
        long pid,
        int processCpuPercent,
        long processCpuMillis,
        long virtualBytes,
        @Nullable Long openFiles,
        @Nullable Long maxFiles,
        Platform platform) {
    /** What does not change while the process runs. */
    public record Platform(
            String os,
            String osVersion,
            String architecture,
            String jdk,
            String vm,
            String vmVersion,
            String vmVendor,
            long startMillis,
            long initialHeapBytes,
            long initialOtherBytes,
            long maxOtherBytes,
            List<String> collectors,
            List<String> pools) {
        static final Platform OWN = new Platform(
                System.getProperty("os.name"),
                System.getProperty("os.version"),
                System.getProperty("os.arch"),
                System.getProperty("java.version"),
                System.getProperty("java.vm.name"),
                System.getProperty("java.vm.version"),
                System.getProperty("java.vm.vendor"),
                ManagementFactory.getRuntimeMXBean().getStartTime(),
                ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getInit(),
                ManagementFactory.getMemoryMXBean().getNonHeapMemoryUsage().getInit(),
                Math.max(
                        0,
                        ManagementFactory.getMemoryMXBean()
                                .getNonHeapMemoryUsage()
                                .getMax()),
                ManagementFactory.getGarbageCollectorMXBeans().stream()
                        .map(MemoryManagerMXBean::getName)
                        .toList(),
                ManagementFactory.getMemoryPoolMXBeans().stream()
                        .map(MemoryPoolMXBean::getName)
                        .toList());
    }

    private static final long KEPT_MILLIS = 1000;
    private static volatile @Nullable Machine latest;

    /** A reading that is at most a second old, since each takes several system calls. */
    static Machine now() {
        Machine known = latest;
        if (known == null || Math.abs(System.currentTimeMillis() - known.timestamp) > KEPT_MILLIS) {
            known = read();
            latest = known;
        }
        return known;
    }

    private static Machine read() {
        OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        UnixOperatingSystemMXBean unix = system instanceof UnixOperatingSystemMXBean counting ? counting : null;
        return new Machine(
                System.currentTimeMillis(),
                system.getAvailableProcessors(),
                percent(system.getCpuLoad()),
                loads(system),
                system.getTotalMemorySize(),
                system.getFreeMemorySize(),
                system.getTotalSwapSpaceSize(),
                system.getFreeSwapSpaceSize(),
                ProcessHandle.current().pid(),
                percent(system.getProcessCpuLoad()),
                TimeUnit.NANOSECONDS.toMillis(system.getProcessCpuTime()),
                system.getCommittedVirtualMemorySize(),
                unix == null ? null : unix.getOpenFileDescriptorCount(),
                unix == null ? null : unix.getMaxFileDescriptorCount(),
                Platform.OWN);
    }

    /** A share that is not known is -1, as in Elasticsearch. */
    private static int percent(double share) {
        return share >= 0 ? (int) Math.round(100 * share) : -1;
    }

    private static List<Double> loads(OperatingSystemMXBean system) {
        try {
            return Stream.of(Files.readString(Path.of("/proc/loadavg")).split(" ", -1))
                    .limit(3)
                    .map(Double::valueOf)
                    .toList();
        } catch (IOException _) {
            // Only Linux has that file.
            return Stream.of(system.getSystemLoadAverage())
                    .filter(load -> load >= 0)
                    .toList();
        }
    }

    public @Nullable Double load(int position) {
        return position < loads.size() ? loads.get(position) : null;
    }

    public long memoryPercent() {
        return 100 * (memoryBytes - freeMemoryBytes) / Math.max(1, memoryBytes);
    }

    /** The arguments of the JVM may hold secrets, so none is shown. */
    Map<String, Object> info(long maxHeapBytes) {
        return object(
                "os",
                object(
                        "refresh_interval_in_millis",
                        KEPT_MILLIS,
                        "name",
                        platform.os,
                        "pretty_name",
                        platform.os,
                        "arch",
                        platform.architecture,
                        "version",
                        platform.osVersion,
                        "available_processors",
                        processors,
                        "allocated_processors",
                        processors),
                "process",
                object("refresh_interval_in_millis", KEPT_MILLIS, "id", pid, "mlockall", false),
                "jvm",
                object(
                        "pid",
                        pid,
                        "version",
                        platform.jdk,
                        "vm_name",
                        platform.vm,
                        "vm_version",
                        platform.vmVersion,
                        "vm_vendor",
                        platform.vmVendor,
                        "using_bundled_jdk",
                        false,
                        "start_time_in_millis",
                        platform.startMillis,
                        "mem",
                        object(
                                "heap_init_in_bytes",
                                platform.initialHeapBytes,
                                "heap_max_in_bytes",
                                maxHeapBytes,
                                "non_heap_init_in_bytes",
                                platform.initialOtherBytes,
                                "non_heap_max_in_bytes",
                                platform.maxOtherBytes,
                                "direct_max_in_bytes",
                                0),
                        "gc_collectors",
                        platform.collectors,
                        "memory_pools",
                        platform.pools,
                        "input_arguments",
                        List.of()));
    }

    Map<String, Object> os() {
        Map<String, Object> memory = usage(memoryBytes, freeMemoryBytes);
        memory.putAll(Map.of("used_percent", memoryPercent(), "free_percent", 100 - memoryPercent()));
        return object(
                "timestamp",
                timestamp,
                "cpu",
                object("percent", cpuPercent, "load_average", object("1m", load(0), "5m", load(1), "15m", load(2))),
                "mem",
                memory,
                "swap",
                usage(swapBytes, freeSwapBytes));
    }

    private static Map<String, Object> usage(long total, long free) {
        return object("total_in_bytes", total, "free_in_bytes", free, "used_in_bytes", total - free);
    }

    Map<String, Object> process() {
        return object(
                "timestamp",
                timestamp,
                "open_file_descriptors",
                openFiles,
                "max_file_descriptors",
                maxFiles,
                "cpu",
                object("percent", processCpuPercent, "total_in_millis", processCpuMillis),
                "mem",
                object("total_virtual_in_bytes", virtualBytes));
    }
}
