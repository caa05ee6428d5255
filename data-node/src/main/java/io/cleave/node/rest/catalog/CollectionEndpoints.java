package io.cleave.node.rest.catalog;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Options;
import io.cleave.model.access.Privilege;
import io.cleave.model.definition.Definition;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.access.Caller;
import io.cleave.node.coordination.catalog.ActiveCopies;
import io.cleave.node.coordination.catalog.AliasChanges;
import io.cleave.node.coordination.catalog.Blueprint;
import io.cleave.node.coordination.catalog.Catalog;
import io.cleave.node.coordination.catalog.ClusterSettings;
import io.cleave.node.coordination.catalog.DataStream;
import io.cleave.node.coordination.catalog.IndexSettings;
import io.cleave.node.coordination.catalog.Settings;
import io.cleave.node.coordination.names.DatedNames;
import io.cleave.node.coordination.names.IndexOptions;
import io.cleave.node.coordination.names.IndexResolver;
import io.cleave.node.coordination.names.Patterns;
import io.cleave.node.rest.common.Acknowledged;
import io.cleave.node.rest.common.CommonParameters;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Method;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.springframework.stereotype.Component;

/** Creates, shows and deletes collections. */
@Component
final class CollectionEndpoints implements Endpoints {
    private final Topologies topologies;
    private final IndexResolver resolver;
    private final Catalog catalog;

    CollectionEndpoints(Topologies topologies, IndexResolver resolver, Catalog catalog) {
        this.topologies = topologies;
        this.resolver = resolver;
        this.catalog = catalog;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(Need.MANAGE, this::create, "PUT /{index}")
                .add(Need.MANAGE, this::delete, "DELETE /{index}")
                .add(Need.VIEW, request -> show(request, Set.of("aliases", "mappings", "settings")), "GET /{index}")
                .add(
                        Need.VIEW,
                        request -> show(request, Set.of("mappings")),
                        "GET /_mapping",
                        "GET /{index}/_mapping",
                        "GET /{index}/_mappings")
                .add(
                        Need.VIEW,
                        request -> show(request, Set.of("settings")),
                        "GET /_settings",
                        "GET /_settings/{name}",
                        "GET /{index}/_settings",
                        "GET /{index}/_settings/{name}");
    }

    private Handler.Work create(Request request) {
        String asked = request.variable("index");
        String name = DatedNames.resolve(asked);
        Blueprint blueprint = Blueprint.readAll(Options.body("create index", request.bodyObject()));
        Caller.current().require(Privilege.MANAGE, name);
        if (!blueprint.aliases().isEmpty()) {
            // Roles name aliases, so whoever makes one decides what others can reach.
            Caller.current().require(Privilege.ADMINISTER);
        }
        ActiveCopies copies = CommonParameters.activeCopies(request, 1);
        Deadline deadline = CommonParameters.changeDeadline(request);
        return () -> {
            catalog.commit(
                    topology -> catalog.planCreation(topology, asked, blueprint).edits(), deadline);
            boolean started = catalog.awaitCreated(name, copies, deadline);
            boolean acknowledged = catalog.spread(deadline.orLater(Deadline.after(Duration.ofSeconds(1))));
            return Response.json(json -> json.writeStartObject()
                    .writeBooleanProperty("acknowledged", acknowledged)
                    .writeBooleanProperty("shards_acknowledged", started)
                    .writeStringProperty("index", name)
                    .writeEndObject());
        };
    }

    private Handler.Work delete(Request request) {
        String expression = request.variable("index");
        IndexOptions options = CommonParameters.indexOptions(request, IndexOptions.OPEN_AND_CLOSED);
        return Acknowledged.change(catalog, request, topology -> {
            AliasChanges changes = new AliasChanges(topology, resolver);
            deletable(topology, expression, options, resolver).forEach(changes::delete);
            return changes.edits();
        });
    }

    /** What a request to delete names. An alias never stands for its collections, and a pattern only if allowed. */
    static List<DocumentCollection> deletable(
            Topology topology, String expression, IndexOptions options, IndexResolver resolver) {
        Patterns patterns = new Patterns(Patterns.of(expression).parts().stream()
                .map(DatedNames::resolve)
                .toList());
        refuseDestructivePatterns(topology, patterns);
        for (String name : patterns.plainNames()) {
            if (!options.ignoreUnavailable() && !resolver.alias(topology, name).isEmpty()) {
                throw Errors.illegalArgument(
                        "The provided expression [%s] matches an alias or a data stream, specify the corresponding concrete indices instead."
                                .formatted(name));
            }
        }
        return resolver.collections(topology, expression, options).stream()
                .filter(collection -> patterns.select(collection.name()))
                .toList();
    }

    static void refuseDestructivePatterns(Topology topology, Patterns patterns) {
        if (ClusterSettings.destructiveRequiresName(topology)
                && patterns.parts().stream().anyMatch(Patterns::isPattern)) {
            throw Errors.illegalArgument("Wildcard expressions or all indices are not allowed while [%s] is true"
                    .formatted(ClusterSettings.DESTRUCTIVE_REQUIRES_NAME.name()));
        }
    }

    private Handler.Work show(Request request, Set<String> parts) {
        String expression = request.optionalVariable("index");
        Patterns settingNames = Patterns.of(request.optionalVariable("name"));
        boolean exists = request.method() == Method.HEAD;
        IndexOptions options = CommonParameters.indexOptions(
                request, new IndexOptions(false, !exists, true, false, parts.equals(Set.of("settings"))));
        boolean flat = parts.contains("settings") && request.flag("flat_settings", false);
        boolean withDefaults = parts.contains("settings") && request.flag("include_defaults", false);
        boolean human = request.flag("human", false);
        CommonParameters.readLocally(request);
        return () -> {
            Map<String, Object> answer = new LinkedHashMap<>();
            for (DocumentCollection collection : resolver.collections(topologies.current(), expression, options)) {
                Map<String, Object> settings =
                        human ? IndexSettings.forPeople(collection) : IndexSettings.of(collection);
                settings.keySet().removeIf(name -> !settingNames.select(name));
                Definition definition = collection.definition();
                Map<String, Object> shown =
                        new Blueprint(settings, definition.mapping(), DataStream.otherAliases(definition)).shown(flat);
                shown.keySet().retainAll(parts);
                if (withDefaults) {
                    Map<String, Object> defaults = new TreeMap<>(IndexSettings.DEFAULTS);
                    defaults.keySet().removeIf(name -> settings.containsKey(name) || !settingNames.select(name));
                    shown.put("defaults", Settings.shown(defaults, flat));
                }
                if (withDefaults || !settings.isEmpty()) {
                    answer.put(collection.name(), shown);
                }
            }
            return Response.of(answer);
        };
    }
}
