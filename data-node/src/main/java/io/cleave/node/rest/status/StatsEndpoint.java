package io.cleave.node.rest.status;

import static io.cleave.engine.support.json.Json.object;

import io.cleave.engine.support.json.Errors;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Health;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.catalog.ActiveCopies;
import io.cleave.node.coordination.names.IndexOptions;
import io.cleave.node.coordination.names.IndexResolver;
import io.cleave.node.coordination.names.Patterns;
import io.cleave.node.coordination.status.CoreSurvey;
import io.cleave.node.coordination.status.CoreSurvey.Copy;
import io.cleave.node.coordination.status.Segment;
import io.cleave.node.coordination.status.Work;
import io.cleave.node.rest.common.CommonParameters;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** The sizes of collections as of their cores' last checkpoints, and the work that those cores have done. */
@Component
final class StatsEndpoint implements Endpoints {
    /** Listing a core's segments ends its rest, so a monitor that asks for everything does not get them. */
    private static final String SEGMENTS = "segments";

    /** Monitors ask for these beside the others. Cleave has no such figures for a collection, so its answer goes without them. */
    private static final Set<String> LEFT_OUT =
            Set.of("bulk", "completion", "fielddata", "merge", "query_cache", "recovery", "request_cache", "warmer");

    private final Topologies topologies;
    private final IndexResolver resolver;
    private final CoreSurvey survey;

    private enum Level {
        CLUSTER,
        INDICES,
        SHARDS
    }

    StatsEndpoint(Topologies topologies, IndexResolver resolver, CoreSurvey survey) {
        this.topologies = topologies;
        this.resolver = resolver;
        this.survey = survey;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(
                Need.VIEW,
                this::stats,
                "GET /_stats",
                "GET /_stats/{metrics}",
                "GET /{index}/_stats",
                "GET /{index}/_stats/{metrics}");
    }

    static void requireKnown(Patterns metrics, Collection<String> known) {
        if (!known.containsAll(metrics.plainNames())) {
            throw Errors.illegalArgument("of the metrics %s, only %s are supported".formatted(metrics.parts(), known));
        }
    }

    static void keep(Map<String, Object> sections, Patterns metrics) {
        requireKnown(
                new Patterns(metrics.parts().stream()
                        .filter(name -> !LEFT_OUT.contains(name))
                        .toList()),
                sections.keySet());
        sections.keySet().removeIf(metric -> !metrics.select(metric));
    }

    private Handler.Work stats(Request request) {
        Patterns metrics = Patterns.of(request.optionalVariable("metrics"));
        var _ = sum(List.of(), metrics);
        IndexOptions options = CommonParameters.indexOptions(request);
        if (request.flag("forbid_closed_indices", false)) {
            throw Errors.illegalArgument("[forbid_closed_indices] supports only false");
        }
        Level level = request.choice("level", Level.INDICES);
        return () -> {
            Topology topology = topologies.current();
            List<DocumentCollection> collections =
                    resolver.collections(topology, request.optionalVariable("index"), options);
            List<Copy> copies = survey.copies(
                    topology,
                    collections,
                    metrics.parts().contains(SEGMENTS) ? CoreSurvey.Segments.LIST : CoreSurvey.Segments.LEAVE);
            Map<String, List<Copy>> byName = copies.stream()
                    .collect(Collectors.groupingBy(copy -> copy.collection().name()));
            return Response.json(json -> {
                json.writeStartObject()
                        .writePOJOProperty("_shards", ActiveCopies.summary(topology, collections))
                        .writePOJOProperty("_all", totals(copies, metrics));
                if (level != Level.CLUSTER) {
                    json.writeObjectPropertyStart("indices");
                    collections.forEach(collection -> json.writePOJOProperty(
                            collection.name(),
                            describe(
                                    topology,
                                    collection,
                                    byName.getOrDefault(collection.name(), List.of()),
                                    metrics,
                                    level)));
                    json.writeEndObject();
                }
                json.writeEndObject();
            });
        };
    }

    private static Map<String, Object> describe(
            Topology topology, DocumentCollection collection, List<Copy> copies, Patterns metrics, Level level) {
        Map<String, Object> stats = object(
                "uuid",
                collection.id(),
                "health",
                Health.of(topology, collection).status().label(),
                "status",
                CollectionTables.state(collection));
        stats.putAll(totals(copies, metrics));
        if (level == Level.SHARDS) {
            stats.put("shards", CoreEndpoints.byShard(copies, copy -> sum(List.of(copy), metrics)));
        }
        return stats;
    }

    private static Map<String, Object> totals(List<Copy> copies, Patterns metrics) {
        return object(
                "primaries",
                sum(copies.stream().filter(Copy::primary).toList(), metrics),
                "total",
                sum(copies, metrics));
    }

    private static Map<String, Object> sum(List<Copy> copies, Patterns metrics) {
        Map<String, Object> stats = copies.stream()
                .map(copy -> copy.details().work())
                .reduce(Work.NONE, Work::plus)
                .shownWith(copies.stream().map(copy -> copy.details().size()).toList());
        if (metrics.parts().contains(SEGMENTS)) {
            List<Segment> segments = copies.stream()
                    .flatMap(copy -> Stream.ofNullable(copy.details().segments()))
                    .flatMap(List::stream)
                    .toList();
            stats.put(
                    SEGMENTS,
                    object(
                            "count",
                            segments.size(),
                            "memory_in_bytes",
                            segments.stream().mapToLong(Segment::memoryBytes).sum()));
        }
        keep(stats, metrics);
        return stats;
    }
}
