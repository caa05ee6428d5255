package io.cleave.node.rest.catalog;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.schema.mapping.AnalysisChanges;
import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.schema.mapping.MappingJson;
import io.cleave.engine.schema.mapping.SearchOnlyAnalyzers;
import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Json;
import io.cleave.model.control.Edit;
import io.cleave.model.definition.Definition;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.access.Caller;
import io.cleave.node.coordination.catalog.Blocks;
import io.cleave.node.coordination.catalog.Catalog;
import io.cleave.node.coordination.catalog.IndexSettings;
import io.cleave.node.coordination.catalog.Redefinition;
import io.cleave.node.coordination.catalog.Settings;
import io.cleave.node.coordination.names.IndexOptions;
import io.cleave.node.coordination.names.IndexResolver;
import io.cleave.node.rest.common.Acknowledged;
import io.cleave.node.rest.common.CommonParameters;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import io.cleave.node.storage.index.StoredSynonyms;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Changes the mapping and the settings of collections that exist. */
@Component
final class DefinitionEndpoints implements Endpoints {
    private static final IndexOptions MUST_MATCH = new IndexOptions(false, false, true, false, true);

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
        routes.add(Need.MANAGE, this::putMapping, "PUT,POST /{index}/_mapping", "PUT,POST /{index}/_mappings")
                .add(Need.MANAGE, this::putSettings, "PUT /_settings", "PUT /{index}/_settings")
                .add(Need.MANAGE, this::addBlock, "PUT /{index}/_block/{block}");
    }

    private Handler.Work putMapping(Request request) {
        Map<String, Object> update = Json.readObject(request.requiredBody());
        boolean onlyWritten = request.flag("write_index_only", false);
        return Acknowledged.change(catalog, request, redefining(request, onlyWritten, collection -> {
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
        Map<String, Object> given =
                body.size() == 1 && body.get("settings") instanceof Map<?, ?> wrapped ? Json.asObject(wrapped) : body;
        Map<String, Object> change = IndexSettings.parseChange(given, true);
        if (change.isEmpty()) {
            throw Errors.invalid("no settings to update");
        }
        boolean preserve = request.flag("preserve_existing", false);
        // Analysis changes while a collection is open, so there is nothing to reopen.
        request.flag("reopen", false);
        // The answer holds no settings, flat or nested.
        request.flag("flat_settings", false);
        return Acknowledged.change(catalog, request, redefining(request, false, collection -> {
            Map<String, Object> own = IndexSettings.parseChange(given, collection.isClosed());
            if (preserve) {
                own.keySet().removeAll(IndexSettings.of(collection).keySet());
            }
            return withSettings(collection, own);
        }));
    }

    private Handler.Work addBlock(Request request) {
        Map<String, Object> change = IndexSettings.parseChange(Map.of(Blocks.PREFIX + request.variable("block"), true));
        IndexOptions options = CommonParameters.indexOptions(request, MUST_MATCH);
        Function<Topology, List<Edit>> plan =
                redefining(request, false, collection -> withSettings(collection, change));
        Deadline deadline = CommonParameters.changeDeadline(request);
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

    private Definition withSettings(DocumentCollection collection, Map<String, Object> change) {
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
        if (collection.isClosed()) {
            SearchOnlyAnalyzers.refuseNew(
                    SearchOnlyAnalyzers.uses(settings, old.mapping()),
                    () -> SearchOnlyAnalyzers.uses(old.settings(), old.mapping()));
        } else if (change.keySet().stream().anyMatch(name -> name.startsWith("index.analysis."))) {
            AnalysisChanges.check(old.settings(), settings, old.mapping());
        }
        StoredSynonyms.checkChange(change, settings, topologies.current());
        return old.withSettings(replicas, settings);
    }

    private Function<Topology, List<Edit>> redefining(
            Request request, boolean onlyWritten, Function<DocumentCollection, Definition> change) {
        String expression = request.optionalVariable("index");
        IndexOptions options = CommonParameters.indexOptions(request, MUST_MATCH);
        return topology -> resolver.collections(topology, expression, options).stream()
                .filter(onlyWritten ? writtenTo(topology, expression, options) : _ -> true)
                .flatMap(collection -> Redefinition.of(collection, change.apply(collection)).stream())
                .toList();
    }

    /** Holds for the collections that an expression names, and for those that take the writes of its aliases and streams. */
    private Predicate<DocumentCollection> writtenTo(
            Topology topology, @Nullable String expression, IndexOptions options) {
        Set<String> names =
                resolver.names(topology, requireNonNull(expression), options, Caller.current()).keySet().stream()
                        .map(name -> Optional.ofNullable(resolver.writeAlias(topology, name))
                                .map(alias -> alias.collection().name())
                                .orElse(name))
                        .collect(Collectors.toSet());
        return collection -> names.contains(collection.name());
    }
}
