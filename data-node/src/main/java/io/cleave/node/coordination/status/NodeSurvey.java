package io.cleave.node.coordination.status;

import io.cleave.engine.support.concurrent.Futures;
import io.cleave.engine.support.wire.Codec;
import io.cleave.model.control.CoreReport;
import io.cleave.model.error.CleaveException;
import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.node.cluster.config.NodeFolder;
import io.cleave.node.cluster.topology.ControlLink;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.cluster.transport.Action;
import io.cleave.node.cluster.transport.JsonCodec;
import io.cleave.node.cluster.transport.Transport;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Asks the live nodes how they and their cores are. */
@Component
public final class NodeSurvey {
    private static final Duration TIMEOUT = Duration.ofSeconds(5);
    private static final Action<List<String>, Status> ACTION =
            new Action<>("status/node", Codec.STRING.list(), JsonCodec.of(Status.class));

    private final Topologies topologies;
    private final Transport transport;

    /** One node's machine, and the latest reports of the cores that were asked for. */
    public record Status(
            long heapUsedBytes,
            long heapMaxBytes,
            Machine machine,
            long uptimeMillis,
            long diskFreeBytes,
            long diskTotalBytes,
            List<CoreReport> cores) {
        /** The sections of {@code _nodes} that only the node itself knows. */
        public Map<String, Object> info() {
            return machine.info(heapMaxBytes);
        }
    }

    NodeSurvey(Topologies topologies, Transport transport, ControlLink link, NodeFolder folder) throws IOException {
        this.topologies = topologies;
        this.transport = transport;
        FileStore disk = Files.getFileStore(folder.path());
        transport.serve(ACTION, (collectionIds, _) -> {
            Set<String> wanted = Set.copyOf(collectionIds);
            Runtime runtime = Runtime.getRuntime();
            return new Status(
                    runtime.totalMemory() - runtime.freeMemory(),
                    runtime.maxMemory(),
                    Machine.now(),
                    ManagementFactory.getRuntimeMXBean().getUptime(),
                    disk.getUsableSpace(),
                    disk.getTotalSpace(),
                    link.reports().stream()
                            .filter(report -> wanted.contains(report.core().collectionId()))
                            .toList());
        });
    }

    /** By node name. A node that does not answer is left out. */
    public Map<String, Status> nodes(Collection<DocumentCollection> collections) {
        return ask(
                topologies.current().nodes().keySet(),
                ACTION,
                collections.stream().map(DocumentCollection::id).toList(),
                Duration.ZERO);
    }

    /** The same for any question, whose answer takes this much longer than usual. */
    <Q, A> Map<String, A> ask(Collection<String> nodes, Action<Q, A> action, Q question, Duration work) {
        Map<String, CompletableFuture<A>> asked = new TreeMap<>();
        nodes.forEach(node -> asked.put(node, transport.send(node, action, question, TIMEOUT.plus(work))));
        Map<String, A> statuses = new TreeMap<>();
        asked.forEach((node, answer) -> {
            try {
                statuses.put(node, Futures.await(answer));
            } catch (CleaveException failure) {
                if (!failure.code().callsForRerouting()) {
                    throw failure;
                }
            }
        });
        return statuses;
    }

    public Sizes sizes(Collection<DocumentCollection> collections) {
        return Sizes.of(nodes(collections));
    }

    /** The sizes of cores at their last checkpoints, by core and node. */
    public record Sizes(Map<CoreId, Map<String, CoreReport.Size>> byCore) {
        public static Sizes of(Map<String, Status> nodes) {
            Map<CoreId, Map<String, CoreReport.Size>> byCore = new HashMap<>();
            nodes.forEach((node, status) -> status.cores.forEach(report ->
                    byCore.computeIfAbsent(report.core(), _ -> new HashMap<>()).put(node, report.size())));
            return new Sizes(byCore);
        }

        public CoreReport.@Nullable Size of(CoreId core, String node) {
            return byCore.getOrDefault(core, Map.of()).get(node);
        }

        /** A measure of each copy, or each primary, of the shards that own a range. */
        public LongSummaryStatistics measure(
                DocumentCollection collection, boolean primariesOnly, ToLongFunction<CoreReport.Size> measure) {
            return collection.owners().stream()
                    .flatMap(shard -> (primariesOnly ? Stream.of(shard.primary()) : shard.copies().stream())
                            .flatMap(node -> Stream.ofNullable(of(collection.coreOf(shard), node))))
                    .mapToLong(measure)
                    .summaryStatistics();
        }
    }
}
