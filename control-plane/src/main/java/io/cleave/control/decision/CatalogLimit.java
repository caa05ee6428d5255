package io.cleave.control.decision;

import io.cleave.control.placement.Refusal;
import io.cleave.model.control.Vitals;
import io.cleave.model.definition.Definition;
import io.cleave.model.definition.Remap;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Footprint;
import io.cleave.model.topology.Generations;
import io.cleave.model.topology.Node;
import io.cleave.model.topology.Topology;
import io.cleave.model.units.ByteSize;
import java.util.IdentityHashMap;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Refuses the collections, fields and entries that some process has no heap for. Every process holds all of them, and
 * a node also holds its cores and the fields of their segments. A change that adds nothing is never refused.
 */
public final class CatalogLimit {
    private static final int SHARE_OF_HEAP = 4;
    private static final int SHARE_OF_ONE_VALUE = 64;
    /** A node keeps a mapping as JSON, and compiled. */
    private static final int FORMS = 2;

    private static final int CORE_BYTES = 32 << 10;

    private final Function<String, @Nullable Vitals> vitals;
    private final long ownHeap;
    /** Versions of a topology share their unchanged parts, so few are weighed again. */
    private IdentityHashMap<Object, Long> weighed = new IdentityHashMap<>();

    public CatalogLimit(Function<String, @Nullable Vitals> vitals, long ownHeap) {
        this.vitals = vitals;
        this.ownHeap = ownHeap;
    }

    public void check(Topology before, Topology after) {
        long had = weigh(before, _ -> {});
        LongSummaryStatistics added = new LongSummaryStatistics();
        long catalog = weigh(after, added);
        if (catalog <= had) {
            return;
        }
        require("the control plane", ownHeap, catalog, added.getMax());
        Map<String, Long> cores = after.collections().values().stream()
                .flatMap(DocumentCollection::shards)
                .flatMap(shard -> shard.copies().stream())
                .collect(Collectors.groupingBy(node -> node, Collectors.counting()));
        for (Node node : after.nodes().values()) {
            Vitals reported = node.live() ? vitals.apply(node.name()) : null;
            if (reported != null) {
                require(
                        node.name(),
                        reported.heapBytes(),
                        FORMS * catalog + CORE_BYTES * cores.getOrDefault(node.name(), 0L) + reported.segmentBytes(),
                        added.getMax());
            }
        }
    }

    /** Tells of the size of each value that the topology before it did not have. */
    private long weigh(Topology topology, LongConsumer added) {
        IdentityHashMap<Object, Long> known = weighed;
        weighed = new IdentityHashMap<>(known.size());
        Stream.concat(
                        topology.collections().values().stream().flatMap(CatalogLimit::partsOf),
                        topology.entries().values().stream())
                .forEach(value -> {
                    Long bytes = known.get(value);
                    if (bytes == null) {
                        bytes = switch (value) {
                            case Definition definition -> Footprint.of(definition);
                            case Remap remap -> Footprint.of(remap);
                            default -> Footprint.ofJson(value);
                        };
                        added.accept(bytes);
                    }
                    weighed.put(value, bytes);
                });
        return weighed.values().stream().mapToLong(Long::longValue).sum();
    }

    private static Stream<Object> partsOf(DocumentCollection collection) {
        Generations generations = collection.generations();
        return Stream.of(
                        Stream.of(collection.definition()),
                        generations.former().stream().map(Generations.Former::definition),
                        Stream.ofNullable(generations.incoming()).map(Generations.Incoming::remap))
                .flatMap(parts -> parts);
    }

    private static void require(String process, long heap, long needed, long largestValue) {
        if (largestValue > heap / SHARE_OF_ONE_VALUE) {
            throw Refusal.of(
                    "the definition would take %s of memory, and one may take at most %s, a sixty-fourth of the heap of %s"
                            .formatted(
                                    ByteSize.format(largestValue),
                                    ByteSize.format(heap / SHARE_OF_ONE_VALUE),
                                    process));
        }
        if (needed > heap / SHARE_OF_HEAP) {
            throw Refusal.of(
                    "the cluster's collections, fields and templates would take more than %s on %s, the limit of a quarter of its heap; delete some, or give it a larger heap"
                            .formatted(ByteSize.format(heap / SHARE_OF_HEAP), process));
        }
    }
}
