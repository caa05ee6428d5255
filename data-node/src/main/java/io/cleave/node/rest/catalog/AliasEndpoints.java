package io.cleave.node.rest.catalog;

import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Options;
import io.cleave.model.definition.AliasOptions;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.lifecycle.Ageing;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.catalog.AliasChanges;
import io.cleave.node.coordination.catalog.Catalog;
import io.cleave.node.coordination.catalog.DataStream;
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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** Reads aliases, and changes any number of them at once. */
@Component
final class AliasEndpoints implements Endpoints {
    private static final IndexOptions MUST_MATCH = new IndexOptions(false, false, true, false, true);

    private final Topologies topologies;
    private final IndexResolver resolver;
    private final Catalog catalog;

    /** One step of a change. It returns the aliases that it was asked to remove, if it found none of them. */
    private interface Step {
        List<String> apply(Topology topology, AliasChanges changes);
    }

    AliasEndpoints(Topologies topologies, IndexResolver resolver, Catalog catalog) {
        this.topologies = topologies;
        this.resolver = resolver;
        this.catalog = catalog;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(
                        Need.VIEW,
                        this::get,
                        "GET /_alias",
                        "GET /_aliases",
                        "GET /_alias/{name}",
                        "GET /{index}/_alias",
                        "GET /{index}/_aliases",
                        "GET /{index}/_alias/{name}")
                .add(
                        Need.ADMINISTER,
                        this::put,
                        "PUT /_alias",
                        "PUT,POST /_alias/{name}",
                        "PUT,POST /_aliases/{name}",
                        "PUT /{index}/_alias",
                        "PUT /{index}/_aliases",
                        "PUT,POST /{index}/_alias/{name}",
                        "PUT,POST /{index}/_aliases/{name}")
                .add(Need.ADMINISTER, this::delete, "DELETE /{index}/_alias/{name}", "DELETE /{index}/_aliases/{name}")
                .add(Need.ADMINISTER, this::update, "POST /_aliases");
    }

    private Handler.Work get(Request request) {
        String expression = request.optionalVariable("index");
        String names = request.optionalVariable("name");
        IndexOptions options = CommonParameters.indexOptions(request, IndexOptions.EVERYTHING);
        CommonParameters.readLocally(request);
        return () -> {
            Patterns patterns = Patterns.of(names);
            Set<String> missing = new TreeSet<>(patterns.plainNames());
            // A minus excludes only after a pattern. Before one, it is part of a name that no alias can have.
            patterns.parts().stream()
                    .takeWhile(part -> !Patterns.isPattern(part))
                    .filter(part -> part.startsWith("-"))
                    .forEach(missing::add);
            Map<String, Object> answer = new LinkedHashMap<>();
            for (DocumentCollection collection : resolver.collections(topologies.current(), expression, options)) {
                Map<String, ?> aliases = DataStream.otherAliases(collection.definition());
                aliases.keySet().removeIf(alias -> !patterns.select(alias));
                missing.removeAll(aliases.keySet());
                if (names == null || !aliases.isEmpty()) {
                    answer.put(collection.name(), Map.of("aliases", aliases));
                }
            }
            if (missing.isEmpty()) {
                return Response.of(answer.isEmpty() && request.method() == Method.HEAD ? 404 : 200, answer);
            }
            answer.put(
                    "error",
                    "%s [%s] missing".formatted(missing.size() == 1 ? "alias" : "aliases", String.join(",", missing)));
            answer.put("status", 404);
            return Response.of(404, answer);
        };
    }

    private Handler.Work put(Request request) {
        Options body = Options.body("alias", request.bodyObject());
        String expression = body.string("index", Objects.toString(request.optionalVariable("index"), ""));
        String name = body.string("alias", Objects.toString(request.optionalVariable("name"), ""));
        if (expression.isEmpty() || name.isEmpty()) {
            throw Errors.invalid("[index] and [alias] are required, in the path or in the body");
        }
        return applying(request, List.of(adding(expression, List.of(name), AliasChanges.readOptions(body))));
    }

    private Handler.Work delete(Request request) {
        return applying(
                request, List.of(removing(request.variable("index"), Patterns.of(request.variable("name")), true)));
    }

    private Handler.Work update(Request request) {
        Options body = Options.body("aliases", request.bodyObject());
        List<Step> steps = body.list("actions").stream().map(this::readStep).toList();
        body.done();
        if (steps.isEmpty()) {
            throw Errors.illegalArgument("No action specified");
        }
        return applying(request, steps);
    }

    private Step readStep(Object json) {
        Options action = Options.body("actions", json);
        String kind = Stream.of("add", "remove", "remove_index")
                .filter(action::has)
                .findFirst()
                .orElseThrow(
                        () -> Errors.illegalArgument("an alias action is one of [add], [remove] and [remove_index]"));
        Options details = action.object(kind);
        action.done();
        String expression = String.join(",", oneOrMore(details, "index", "indices"));
        Step step = switch (kind) {
            case "add" -> adding(expression, oneOrMore(details, "alias", "aliases"), AliasChanges.readOptions(details));
            case "remove" ->
                removing(
                        expression,
                        new Patterns(oneOrMore(details, "alias", "aliases")),
                        details.flag("must_exist", false));
            default ->
                (topology, changes) -> {
                    CollectionEndpoints.deletable(topology, expression, MUST_MATCH, resolver)
                            .forEach(changes::delete);
                    return List.of();
                };
        };
        details.done();
        return step;
    }

    private static List<String> oneOrMore(Options details, String singular, String plural) {
        List<String> names = Stream.concat(details.strings(singular).stream(), details.strings(plural).stream())
                .toList();
        if (names.isEmpty() || names.contains("")) {
            throw Errors.invalid("One of [%s] or [%s] is required, and may not be empty".formatted(singular, plural));
        }
        return names;
    }

    private Step adding(String expression, List<String> aliases, AliasOptions body) {
        return (topology, changes) -> {
            List<DocumentCollection> collections = resolver.collections(topology, expression, MUST_MATCH);
            for (DocumentCollection collection : collections) {
                // The writes to a stream go to its newest collection.
                boolean isEarlier = collections.size() > 1
                        && Ageing.stream(collection).isPresent()
                        && Ageing.streamWrittenTo(collection).isEmpty();
                AliasOptions own = isEarlier && body.isWriteIndex() ? body.withWriteIndex(false) : body;
                aliases.forEach(alias -> changes.add(collection.name(), alias, own));
            }
            return List.of();
        };
    }

    private Step removing(String expression, Patterns aliases, boolean mustExist) {
        return (topology, changes) -> {
            boolean found = false;
            for (DocumentCollection collection : resolver.collections(topology, expression, MUST_MATCH)) {
                found |= changes.remove(collection.name(), aliases::select);
            }
            if (!found && mustExist) {
                throw missing(aliases.parts());
            }
            return found ? List.of() : aliases.parts();
        };
    }

    /** Fails if every step was a removal that found nothing. */
    private Handler.Work applying(Request request, List<Step> steps) {
        return Acknowledged.change(catalog, request, topology -> {
            AliasChanges changes = new AliasChanges(topology, resolver);
            List<List<String>> misses =
                    steps.stream().map(step -> step.apply(topology, changes)).toList();
            if (misses.stream().noneMatch(List::isEmpty)) {
                throw missing(misses.stream().flatMap(List::stream).toList());
            }
            return changes.edits();
        });
    }

    private static CleaveException missing(List<String> aliases) {
        return new CleaveException(ErrorCode.ALIASES_NOT_FOUND, "aliases %s missing".formatted(aliases));
    }
}
