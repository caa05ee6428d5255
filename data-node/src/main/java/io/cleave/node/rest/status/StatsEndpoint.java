package io.cleave.node.rest.status;

import io.cleave.engine.support.json.Errors;
import io.cleave.model.control.CoreReport.Size;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Health;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.catalog.ActiveCopies;
import io.cleave.node.coordination.catalog.NodeSurvey;
import io.cleave.node.coordination.names.IndexOptions;
import io.cleave.node.coordination.names.IndexResolver;
import io.cleave.node.coordination.names.Patterns;
import io.cleave.node.rest.common.CommonParameters;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import org.springframework.stereotype.Component;

/** The documents and bytes of collections, as of their cores' last checkpoints. */
@Component
final class StatsEndpoint implements Endpoints {
    private static final Set<String> METRICS = Set.of("_all", "docs", "store");

    private final Topologies topologies;
    private final IndexResolver resolver;
    private final NodeSurvey survey;

    private enum Level {
        CLUSTER,
        INDICES
    }

    StatsEndpoint(Topologies topologies, IndexResolver resolver, NodeSurvey survey) {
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

    private Handler.Work stats(Request request) {
        Patterns metrics = Patterns.of(Objects.requireNonNullElse(request.optionalVariable("metrics"), "_all"));
        if (!METRICS.containsAll(metrics.parts())) {
            throw Errors.illegalArgument(
                    "of the metrics %s, only [docs] and [store] are supported".formatted(metrics.parts()));
        }
        IndexOptions options = CommonParameters.indexOptions(request);
        Level level = request.choice("level", Level.INDICES);
        return () -> {
            Topology topology = topologies.current();
            List<DocumentCollection> collections =
                    resolver.collections(topology, request.optionalVariable("index"), options);
            NodeSurvey.Sizes sizes = survey.sizes(collections);
            Map<String, Object> indices = new TreeMap<>();
            for (DocumentCollection collection : collections) {
                Map<String, Object> stats = totals(List.of(collection), sizes, metrics);
                stats.put("uuid", collection.id());
                stats.put("health", Health.of(topology, collection).status().label());
                stats.put("status", "open");
                indices.put(collection.name(), stats);
            }
            Map<String, Object> answer = new LinkedHashMap<>();
            answer.put("_shards", ActiveCopies.summary(topology, collections));
            answer.put("_all", totals(collections, sizes, metrics));
            if (level == Level.INDICES) {
                answer.put("indices", indices);
            }
            return Response.of(answer);
        };
    }

    private static Map<String, Object> totals(
            List<DocumentCollection> collections, NodeSurvey.Sizes sizes, Patterns metrics) {
        Map<String, Object> totals = new LinkedHashMap<>();
        for (boolean primariesOnly : new boolean[] {true, false}) {
            ToLongFunction<ToLongFunction<Size>> sum = measure -> collections.stream()
                    .mapToLong(collection ->
                            sizes.measure(collection, primariesOnly, measure).getSum())
                    .sum();
            long bytes = sum.applyAsLong(Size::bytes);
            Map<String, Object> stats = new TreeMap<>(Map.of(
                    "docs",
                            Map.of(
                                    "count",
                                    sum.applyAsLong(Size::documents),
                                    "deleted",
                                    sum.applyAsLong(Size::deletedDocuments),
                                    "total_size_in_bytes",
                                    bytes),
                    "store", Map.of("size_in_bytes", bytes, "reserved_in_bytes", 0)));
            stats.keySet().removeIf(metric -> !metrics.select(metric));
            totals.put(primariesOnly ? "primaries" : "total", stats);
        }
        return totals;
    }
}
