package io.cleave.node.coordination.status;

import io.cleave.node.storage.index.IndexingBudget;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.lang.management.ManagementFactory;
import java.util.Collection;
import java.util.List;
import java.util.function.ToLongFunction;
import jdk.management.VirtualThreadSchedulerMXBean;

/**
 * One kind of a node's work, as what Elasticsearch calls a thread pool. Each request has a virtual thread of its own, so only
 * indexing has a queue of its own; everything else waits in {@code generic} for one of the threads that carry them all.
 *
 * @param threads the most that can be active at once
 * @param rejected the requests of this kind that the node answered with 429
 */
public record ThreadPool(String name, int threads, int queue, int active, long rejected, long completed) {
    static List<ThreadPool> read(MeterRegistry meters, IndexingBudget budget) {
        VirtualThreadSchedulerMXBean carriers = ManagementFactory.getPlatformMXBean(VirtualThreadSchedulerMXBean.class);
        Collection<Timer> requests = meters.find("cleave.http.requests").timers();
        ToLongFunction<String> rejected = routes -> requests.stream()
                .filter(timer -> "429".equals(timer.getId().getTag("status"))
                        && String.valueOf(timer.getId().getTag("route")).matches(routes))
                .mapToLong(Timer::count)
                .sum();
        return List.of(
                new ThreadPool(
                        "generic",
                        carriers.getParallelism(),
                        (int) carriers.getQueuedVirtualThreadCount(),
                        carriers.getMountedVirtualThreadCount(),
                        rejected.applyAsLong(".*"),
                        requests.stream().mapToLong(Timer::count).sum()),
                new ThreadPool(
                        "search",
                        carriers.getParallelism(),
                        0,
                        (int) meters.get("cleave.search.running").gauge().value(),
                        rejected.applyAsLong(".*/_(m?search|count).*"),
                        meters.timer("cleave.search").count()),
                new ThreadPool(
                        "write",
                        Runtime.getRuntime().availableProcessors(),
                        budget.waiting(),
                        budget.indexing(),
                        rejected.applyAsLong(".*/_(bulk|doc|create|update)(/.*)?"),
                        meters.timer("cleave.write").count()));
    }
}
