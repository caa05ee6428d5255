package io.cleave.node.coordination.status;

import static io.cleave.engine.support.json.Json.object;

import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.memory.Heap;
import io.cleave.engine.support.wire.Codec;
import io.cleave.model.control.CoreReport;
import io.cleave.node.cluster.config.NodeFolder;
import io.cleave.node.cluster.topology.ControlLink;
import io.cleave.node.cluster.transport.Action;
import io.cleave.node.cluster.transport.JsonCodec;
import io.cleave.node.cluster.transport.Transport;
import io.cleave.node.storage.index.IndexingBudget;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.io.File;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.springframework.stereotype.Component;

/** Asks the nodes for their statistics, in Elasticsearch's form. */
@Component
public final class NodeStats {
    private static final Action<List<String>, Sections> STATS =
            new Action<>("status/stats", Codec.STRING.list(), JsonCodec.of(Sections.class));
    private static final Action<Boolean, Pools> POOLS =
            new Action<>("status/pools", Codec.BOOLEAN, JsonCodec.of(Pools.class));
    private final Map<String, Supplier<Object>> sections = new LinkedHashMap<>();
    private final NodeSurvey survey;
    private final MeterRegistry meters;

    record Sections(Map<String, Object> json) {}

    public record Pools(List<ThreadPool> pools) {}

    NodeStats(
            Transport transport,
            NodeSurvey survey,
            ControlLink link,
            WorkCounters counters,
            IndexingBudget budget,
            NodeFolder folder,
            MeterRegistry meters) {
        this.survey = survey;
        this.meters = meters;
        sections.put("indices", () -> indices(counters.total(), link.reports()));
        sections.put("os", () -> Machine.now().os());
        sections.put("process", () -> Machine.now().process());
        sections.put("jvm", JvmStats::read);
        sections.put(
                "thread_pool",
                () -> ThreadPool.read(meters, budget).stream()
                        .collect(Collectors.toMap(
                                ThreadPool::name,
                                pool -> object(
                                        "threads",
                                        pool.threads(),
                                        "queue",
                                        pool.queue(),
                                        "active",
                                        pool.active(),
                                        "rejected",
                                        pool.rejected(),
                                        "completed",
                                        pool.completed()))));
        sections.put("fs", () -> disk(folder.path().toFile()));
        sections.put("transport", () -> object("server_open", gauge("cleave.transport.connections")));
        sections.put("http", () -> object("current_open", gauge("cleave.http.connections")));
        sections.put(
                "breakers",
                () -> object(
                        "request",
                        object(
                                "limit_size_in_bytes",
                                Heap.REQUESTS,
                                "estimated_size_in_bytes",
                                gauge("cleave.memory.requests.bytes"))));
        sections.put(
                "ingest",
                () -> object(
                        "total",
                        object(
                                "count",
                                counter("cleave.ingest.documents"),
                                "failed",
                                counter("cleave.ingest.failures"))));
        transport.serve(STATS, (names, _) -> {
            Map<String, Object> json = object("timestamp", System.currentTimeMillis());
            sections.forEach(
                    (name, section) -> json.compute(name, (_, _) -> names.contains(name) ? section.get() : null));
            return new Sections(json);
        });
        transport.serve(POOLS, (_, _) -> new Pools(ThreadPool.read(meters, budget)));
    }

    public List<String> sectionNames() {
        return List.copyOf(sections.keySet());
    }

    /** By node. One that does not answer is left out. */
    public Map<String, Map<String, Object>> of(Collection<String> nodes, List<String> sectionNames) {
        Map<String, Map<String, Object>> stats = new TreeMap<>();
        survey.ask(nodes, STATS, sectionNames, Duration.ZERO).forEach((node, answer) -> stats.put(node, answer.json));
        return stats;
    }

    public Map<String, Pools> threadPools(Collection<String> nodes) {
        return survey.ask(nodes, POOLS, true, Duration.ZERO);
    }

    private Map<String, Object> indices(Work work, List<CoreReport> cores) {
        Map<String, Object> indices =
                work.shownWith(cores.stream().map(CoreReport::size).toList());
        indices.put("segments", object("memory_in_bytes", gauge("cleave.memory.segments.bytes")));
        Collection<Timer> merges = meters.find("cleave.merges").timers();
        indices.put(
                "merges",
                object(
                        "total",
                        merges.stream().mapToLong(Timer::count).sum(),
                        "total_time_in_millis",
                        (long) merges.stream()
                                .mapToDouble(timer -> timer.totalTime(TimeUnit.MILLISECONDS))
                                .sum(),
                        "total_size_in_bytes",
                        counter("cleave.merges.bytes")));
        if (indices.get("search") instanceof Map<?, ?> search) {
            Json.asObject(search)
                    .putAll(object(
                            "query_current",
                            gauge("cleave.search.running"),
                            "open_contexts",
                            gauge("cleave.search.open.contexts")));
        }
        return indices;
    }

    private static Map<String, Object> disk(File folder) {
        Map<String, Object> total = object(
                "total_in_bytes",
                folder.getTotalSpace(),
                "free_in_bytes",
                folder.getFreeSpace(),
                "available_in_bytes",
                folder.getUsableSpace());
        Map<String, Object> own = object("path", folder.getAbsolutePath());
        own.putAll(total);
        return object("timestamp", System.currentTimeMillis(), "total", total, "data", List.of(own));
    }

    private long gauge(String name) {
        return (long) meters.get(name).gauge().value();
    }

    /** Some counters exist only from their first use on. */
    private long counter(String name) {
        return (long) meters.find(name).counters().stream()
                .mapToDouble(Counter::count)
                .sum();
    }
}
