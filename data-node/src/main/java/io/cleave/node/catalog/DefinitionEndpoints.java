package io.cleave.node.catalog;

import io.cleave.model.control.Edit;
import io.cleave.model.topology.Definition;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.Topologies;
import io.cleave.node.concurrent.Deadline;
import io.cleave.node.http.Endpoints;
import io.cleave.node.http.Errors;
import io.cleave.node.http.Handler;
import io.cleave.node.http.Json;
import io.cleave.node.http.Request;
import io.cleave.node.http.Response;
import io.cleave.node.http.Routes;
import io.cleave.node.mapping.Mapping;
import io.cleave.node.mapping.MappingJson;
import io.cleave.node.mapping.SearchOnlyAnalyzers;
import io.cleave.node.names.IndexOptions;
import io.cleave.node.names.IndexResolver;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.springframework.stereotype.Component;

/** Changes the mapping and the settings of collections that exist. */
@Component
final class DefinitionEndpoints implements Endpoints {
    private static final IndexOptions MUST_MATCH = new IndexOptions(false, false, true, false);

    private final Topologies topologies;
    private final IndexResolver resolver;
    private final Catalog catalog;

    DefinitionEndpoints(Topologies topologies, IndexResolver resolver, Catalog catalog) {
        this.topologies = topologies;
        this.resolver = resolver;
        this.catalog = catalog;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(this::putMapping, "PUT,POST /{index}/_mapping")
                .add(this::putSettings, "PUT /_settings", "PUT /{index}/_settings")
                .add(this::addBlock, "PUT /{index}/_block/{block}");
    }

    private Handler.Work putMapping(Request request) {
        Map<String, Object> update = Json.readObject(request.requiredBody());
        return catalog.changing(request, redefining(request, collection -> {
            Blocks.requireChangeable(collection);
            Definition old = collection.definition();
            Map<String, Object> merged = MappingJson.merge(old.settings(), old.mapping(), update);
            SearchOnlyAnalyzers.refuseNew(
                    SearchOnlyAnalyzers.uses(old.settings(), merged),
                    () -> SearchOnlyAnalyzers.uses(old.settings(), old.mapping()));
            return old.withMapping(merged);
        }));
    }

    private Handler.Work putSettings(Request request) {
        Map<String, Object> body = Json.readObject(request.requiredBody());
        Map<String, Object> change = IndexSettings.parseChange(
                body.size() == 1 && body.get("settings") instanceof Map<?, ?> wrapped ? Json.asObject(wrapped) : body);
        if (change.isEmpty()) {
            throw Errors.invalid("no settings to update");
        }
        boolean preserve = request.flag("preserve_existing", false);
        // The answer holds no settings, flat or nested.
        request.flag("flat_settings", false);
        return catalog.changing(request, redefining(request, collection -> {
            Map<String, Object> own = new TreeMap<>(change);
            if (preserve) {
                own.keySet().removeAll(IndexSettings.of(collection).keySet());
            }
            return withSettings(collection, own);
        }));
    }

    private Handler.Work addBlock(Request request) {
        Map<String, Object> change = IndexSettings.parseChange(Map.of(Blocks.PREFIX + request.variable("block"), true));
        IndexOptions options = MUST_MATCH.overriddenBy(request);
        Function<Topology, List<Edit>> plan = redefining(request, collection -> withSettings(collection, change));
        Deadline deadline = Catalog.deadline(request);
        return () -> {
            catalog.commit(plan, deadline);
            boolean everywhere = catalog.spread(deadline);
            List<?> blocked = resolver.collections(topologies.current(), request.variable("index"), options).stream()
                    .map(collection -> Map.of("name", collection.name(), "blocked", everywhere))
                    .toList();
            return Response.of(
                    Map.of("acknowledged", everywhere, "shards_acknowledged", everywhere, "indices", blocked));
        };
    }

    private static Definition withSettings(DocumentCollection collection, Map<String, Object> change) {
        if (!change.keySet().stream().allMatch(name -> name.startsWith(Blocks.PREFIX))) {
            Blocks.requireChangeable(collection);
        }
        Definition old = collection.definition();
        Map<String, Object> settings = Settings.changed(old.settings(), change);
        int replicas = change.containsKey(IndexSettings.REPLICAS)
                ? IndexSettings.removeCount(settings, IndexSettings.REPLICAS)
                : old.replicas();
        // A lower limit must not leave a mapping that no node can load.
        Mapping.of(settings, old.mapping());
        return new Definition(old.version() + 1, replicas, settings, old.mapping(), old.aliases());
    }

    private Function<Topology, List<Edit>> redefining(
            Request request, Function<DocumentCollection, Definition> change) {
        String expression = request.optionalVariable("index");
        IndexOptions options = MUST_MATCH.overriddenBy(request);
        return topology -> resolver.collections(topology, expression, options).stream()
                .<Edit>map(collection -> new Edit.Redefine(collection.id(), change.apply(collection)))
                .toList();
    }
}
