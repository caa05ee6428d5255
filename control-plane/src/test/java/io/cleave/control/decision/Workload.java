package io.cleave.control.decision;

import io.cleave.control.placement.MeasuredLoad;
import io.cleave.model.hash.HashRange;
import io.cleave.model.load.Effort;
import io.cleave.model.load.LoadReport;
import io.cleave.model.load.Tenant;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Shard;
import io.cleave.model.topology.Topology;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes the reports that nodes would send under some load, with noise. Loads are in processors. */
final class Workload implements Function<Topology, List<LoadReport>> {
    /** {@code range} is where the load lies, evenly; {@code routing} is null if no one tenant makes it. */
    record Source(String collection, HashRange range, String routing, double searching, double writing) {}

    final List<Source> sources = new ArrayList<>();
    private final Random random = new Random(1);

    void spread(String collection, double searching, double writing) {
        sources.add(new Source(collection, HashRange.ALL, null, searching, writing));
    }

    void tenant(String collection, String routing, double searching, double writing) {
        sources.add(new Source(collection, HashRange.ofRouting(routing), routing, searching, writing));
    }

    @Override
    public List<LoadReport> apply(Topology topology) {
        Map<String, LoadReport> reports = new TreeMap<>();
        for (Source source : sources) {
            DocumentCollection collection = topology.named(source.collection);
            for (Shard shard : collection.overlapping(source.range)) {
                double micros = LoadReport.INTERVAL.toMillis()
                        * 1000.0
                        * shard.range().intersection(source.range).share()
                        / source.range.share();
                for (String node : shard.inSync()) {
                    double noisy = micros * random.nextDouble(0.9, 1.1);
                    Effort effort = new Effort(
                            (long) (noisy * source.searching / shard.inSync().size()),
                            node.equals(shard.primary()) ? (long) (noisy * source.writing) : 0,
                            1,
                            1);
                    reports.merge(
                            node,
                            new LoadReport(
                                    node,
                                    effort,
                                    List.of(new LoadReport.Share<>(collection.coreOf(shard), effort)),
                                    source.routing == null
                                            ? List.of()
                                            : List.of(new LoadReport.Share<>(
                                                    new Tenant(collection.id(), source.routing), effort)),
                                    List.of()),
                            Workload::sum);
                }
            }
        }
        return List.copyOf(reports.values());
    }

    private static LoadReport sum(LoadReport one, LoadReport other) {
        return new LoadReport(
                one.node(),
                one.total().plus(other.total()),
                Stream.concat(one.cores().stream(), other.cores().stream()).toList(),
                Stream.concat(one.tenants().stream(), other.tenants().stream()).toList(),
                List.of());
    }

    /** The busiest node's load over a minute, as a multiple of the mean. */
    double peak(Topology topology) {
        MeasuredLoad load = MeasuredLoad.of(
                Duration.ofMinutes(1),
                IntStream.range(0, 12)
                        .boxed()
                        .flatMap(_ -> apply(topology).stream())
                        .toList());
        LongSummaryStatistics nodes =
                topology.nodes().keySet().stream().mapToLong(load::microsOf).summaryStatistics();
        return nodes.getMax() / nodes.getAverage();
    }
}
