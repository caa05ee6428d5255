package io.cleave.control.placement;

import io.cleave.model.hash.HashRange;
import io.cleave.model.load.Effort;
import io.cleave.model.load.LoadReport;
import io.cleave.model.load.Tenant;
import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Shard;
import io.cleave.model.topology.Topology;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The nodes' reports of some recent seconds, added up. */
public record MeasuredLoad(
        Duration period,
        Map<String, Effort> nodes,
        Map<CoreId, Effort> shards,
        Map<Tenant, Effort> tenants,
        Map<String, Effort> users) {
    public static final MeasuredLoad NONE = of(LoadReport.INTERVAL, List.of());

    public static MeasuredLoad of(Duration period, List<LoadReport> reports) {
        return new MeasuredLoad(
                period,
                reports.stream().collect(Collectors.toMap(LoadReport::node, LoadReport::total, Effort::plus)),
                sum(reports, LoadReport::cores),
                sum(reports, LoadReport::tenants),
                sum(reports, LoadReport::users));
    }

    private static <K> Map<K, Effort> sum(
            List<LoadReport> reports, Function<LoadReport, List<LoadReport.Share<K>>> shares) {
        return reports.stream()
                .flatMap(report -> shares.apply(report).stream())
                .collect(Collectors.toMap(LoadReport.Share::of, LoadReport.Share::effort, Effort::plus));
    }

    public long microsOf(String node) {
        return nodes.getOrDefault(node, Effort.NONE).micros();
    }

    public long totalMicros() {
        return nodes.values().stream().mapToLong(Effort::micros).sum();
    }

    /** Over all of its copies. */
    public Effort of(DocumentCollection collection, Shard shard) {
        return shards.getOrDefault(collection.coreOf(shard), Effort.NONE);
    }

    public Effort of(DocumentCollection collection, HashRange range) {
        return collection.overlapping(range).stream()
                .map(shard -> of(collection, shard))
                .reduce(Effort.NONE, Effort::plus);
    }

    /** How many processors this much time keeps busy. */
    public double processors(double micros) {
        return micros / 1000 / (double) period.toMillis();
    }

    /** By routing value, each tenant's part of a shard's time. One that has been cut is taken to be even over its ids. */
    public Map<String, Double> tenantsOf(DocumentCollection collection, Shard shard) {
        Map<String, Double> micros = new HashMap<>();
        tenants.forEach((tenant, effort) -> {
            if (tenant.collectionId().equals(collection.id())) {
                HashRange value = HashRange.ofRouting(tenant.routing());
                if (value.overlaps(shard.range())) {
                    micros.put(
                            tenant.routing(),
                            (double) effort.micros()
                                    * value.intersection(shard.range()).share()
                                    / value.share());
                }
            }
        });
        return micros;
    }

    /** By node, what these shards would cost it if each one's searches were shared equally between its copies. */
    Map<String, Long> expectedOn(DocumentCollection collection, Stream<Shard> owners) {
        Map<String, Long> micros = new HashMap<>();
        owners.forEach(shard -> shard.copies()
                .forEach(node -> micros.merge(
                        node,
                        of(collection, shard).microsOn(shard.copies().size(), node.equals(shard.primary())),
                        Long::sum)));
        return micros;
    }

    /** The same for every shard that has been busy. */
    Map<String, Long> expectedIn(Topology topology) {
        Map<String, Long> micros = new HashMap<>();
        for (CoreId core : shards.keySet()) {
            Shard shard = topology.shard(core);
            if (shard != null) {
                expectedOn(topology.collection(core.collectionId()), Stream.of(shard))
                        .forEach((node, more) -> micros.merge(node, more, Long::sum));
            }
        }
        return micros;
    }
}
