package io.cleave.node.coordination.status;

import static io.cleave.engine.support.json.Json.object;

import java.lang.management.BufferPoolMXBean;
import java.lang.management.ClassLoadingMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.lang.management.ThreadMXBean;
import java.util.Map;
import java.util.TreeMap;

/** This JVM, in the form of Elasticsearch's node statistics. */
final class JvmStats {
    private JvmStats() {}

    static Map<String, Object> read() {
        MemoryUsage heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage();
        MemoryUsage rest = ManagementFactory.getMemoryMXBean().getNonHeapMemoryUsage();
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        ClassLoadingMXBean classes = ManagementFactory.getClassLoadingMXBean();
        return object(
                "timestamp",
                System.currentTimeMillis(),
                "uptime_in_millis",
                ManagementFactory.getRuntimeMXBean().getUptime(),
                "mem",
                object(
                        "heap_used_in_bytes",
                        heap.getUsed(),
                        "heap_used_percent",
                        100 * heap.getUsed() / heap.getMax(),
                        "heap_committed_in_bytes",
                        heap.getCommitted(),
                        "heap_max_in_bytes",
                        heap.getMax(),
                        "non_heap_used_in_bytes",
                        rest.getUsed(),
                        "non_heap_committed_in_bytes",
                        rest.getCommitted(),
                        "pools",
                        pools()),
                "threads",
                object("count", threads.getThreadCount(), "peak_count", threads.getPeakThreadCount()),
                "gc",
                object("collectors", collectors()),
                "buffer_pools",
                buffers(),
                "classes",
                object(
                        "current_loaded_count",
                        classes.getLoadedClassCount(),
                        "total_loaded_count",
                        classes.getTotalLoadedClassCount(),
                        "total_unloaded_count",
                        classes.getUnloadedClassCount()));
    }

    private static Map<String, Object> pools() {
        Map<String, Object> pools = new TreeMap<>();
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            if (pool.getType() == MemoryType.HEAP) {
                pools.put(
                        generation(pool.getName()),
                        object(
                                "used_in_bytes",
                                pool.getUsage().getUsed(),
                                "max_in_bytes",
                                Math.max(0, pool.getUsage().getMax()),
                                "peak_used_in_bytes",
                                pool.getPeakUsage().getUsed(),
                                "peak_max_in_bytes",
                                Math.max(0, pool.getPeakUsage().getMax())));
            }
        }
        return pools;
    }

    private static Map<String, Object> collectors() {
        Map<String, Object> collectors = new TreeMap<>();
        ManagementFactory.getGarbageCollectorMXBeans()
                .forEach(collector -> collectors.put(
                        generation(collector.getName()),
                        object(
                                "collection_count",
                                collector.getCollectionCount(),
                                "collection_time_in_millis",
                                collector.getCollectionTime())));
        return collectors;
    }

    /** Dashboards know the pools and collectors by these names, whichever collector runs. */
    private static String generation(String name) {
        if (name.contains("Survivor")) {
            return "survivor";
        }
        if (name.matches(".*(Eden|Scavenge|Copy|G1 Young).*")) {
            return "young";
        }
        return name.matches(".*(Tenured|MarkSweep|Old Gen).*") ? "old" : name;
    }

    private static Map<String, Object> buffers() {
        Map<String, Object> buffers = new TreeMap<>();
        ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class)
                .forEach(pool -> buffers.put(
                        pool.getName(),
                        object(
                                "count",
                                pool.getCount(),
                                "used_in_bytes",
                                pool.getMemoryUsed(),
                                "total_capacity_in_bytes",
                                pool.getTotalCapacity())));
        return buffers;
    }
}
