package io.cleave.node.rest.catalog;

import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Json;
import io.cleave.model.control.Edit;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.lifecycle.Ageing;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.catalog.BuiltInTemplates;
import io.cleave.node.coordination.catalog.Catalog;
import io.cleave.node.coordination.catalog.Names;
import io.cleave.node.coordination.catalog.Template;
import io.cleave.node.coordination.catalog.Template.Kind;
import io.cleave.node.coordination.catalog.TemplateChecks;
import io.cleave.node.coordination.names.Patterns;
import io.cleave.node.rest.common.Acknowledged;
import io.cleave.node.rest.common.CommonParameters;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Legacy templates, index templates and component templates. */
@Component
final class TemplateEndpoints implements Endpoints {
    private final Topologies topologies;
    private final Catalog catalog;

    TemplateEndpoints(Topologies topologies, Catalog catalog) {
        this.topologies = topologies;
        this.catalog = catalog;
    }

    @Override
    public void addTo(Routes routes) {
        for (Kind kind : Kind.values()) {
            String all = "/_" + kind.label();
            routes.add(Need.ADMINISTER, request -> put(kind, request), "PUT,POST " + all + "/{name}")
                    .add(Need.MONITOR, request -> get(kind, request), "GET " + all, "GET " + all + "/{name}")
                    .add(Need.ADMINISTER, request -> delete(kind, request), "DELETE " + all + "/{name}");
        }
    }

    private Handler.Work put(Kind kind, Request request) {
        String name = request.variable("name");
        Names.checkTemplate(name);
        Map<String, Object> body = Json.readObject(request.requiredBody());
        if (kind == Kind.TEMPLATE && request.has("order")) {
            body.putIfAbsent("order", request.number("order", 0));
        }
        Template template = Template.read(kind, name, body);
        boolean create = request.flag("create", false);
        var _ = request.string("cause");
        return Acknowledged.change(catalog, request, topology -> {
            if (create && kind.named(topology, name) != null) {
                throw Errors.illegalArgument("%s [%s] already exists".formatted(kind.label(), name));
            }
            if (kind == Kind.INDEX_TEMPLATE) {
                refuseTie(topology, template);
                if (!template.makesStreams()) {
                    refuseIfStreamsNeed(topology, name);
                }
            }
            TemplateChecks.checkPut(topology, template);
            return List.of(new Edit.PutEntry(kind.key(name), template.shown(true)));
        });
    }

    static void refuseTie(Topology topology, Template template) {
        for (Template other : Kind.INDEX_TEMPLATE.in(topology)) {
            if (!other.name().equals(template.name()) && other.rank() == template.rank() && other.overlaps(template)) {
                throw Errors.illegalArgument(
                        "index template [%s] has index patterns %s matching patterns from the template [%s], which has the same priority [%d]; use a different priority"
                                .formatted(template.name(), template.patterns(), other.name(), other.rank()));
            }
        }
    }

    private Handler.Work get(Kind kind, Request request) {
        String names = request.optionalVariable("name");
        boolean flat = request.flag("flat_settings", false);
        CommonParameters.readLocally(request);
        return () -> {
            Topology topology = topologies.current();
            // The built-in ones show only when they are asked for by name.
            List<Template> found = Stream.concat(
                            selected(kind, topology, names).stream(),
                            Patterns.of(names).plainNames().stream()
                                    .filter(name -> kind.named(topology, name) == null)
                                    .flatMap(name -> Stream.ofNullable(BuiltInTemplates.named(kind, name))))
                    .toList();
            int status = found.isEmpty() && names != null ? 404 : 200;
            if (kind == Kind.TEMPLATE) {
                Map<String, Object> byName = new TreeMap<>();
                found.forEach(template -> byName.put(template.name(), template.shown(flat)));
                return Response.of(status, byName);
            }
            if (status == 404 && !Patterns.of(names).plainNames().isEmpty()) {
                throw new CleaveException(
                        ErrorCode.RESOURCE_NOT_FOUND, "%s matching [%s] not found".formatted(kind.label(), names));
            }
            List<Map<String, Object>> listed = found.stream()
                    .map(template -> Map.of("name", template.name(), kind.label(), template.shown(flat)))
                    .toList();
            return Response.of(status, Map.of(kind.label() + "s", listed));
        };
    }

    private Handler.Work delete(Kind kind, Request request) {
        String names = request.variable("name");
        return Acknowledged.change(catalog, request, topology -> {
            for (String name : Patterns.of(names).plainNames()) {
                if (kind.named(topology, name) == null) {
                    throw new CleaveException(
                            ErrorCode.INDEX_TEMPLATE_MISSING, "%s [%s] missing".formatted(kind.label(), name));
                }
            }
            if (kind == Kind.TEMPLATE) {
                TemplateChecks.checkLegacyRemoval(topology, selected(kind, topology, names));
            }
            List<Edit> edits = new ArrayList<>();
            for (Template template : selected(kind, topology, names)) {
                if (kind == Kind.COMPONENT_TEMPLATE) {
                    refuseIfUsed(topology, template.name());
                }
                if (kind == Kind.INDEX_TEMPLATE) {
                    refuseIfStreamsNeed(topology, template.name());
                }
                edits.add(new Edit.RemoveEntry(kind.key(template.name())));
            }
            return edits;
        });
    }

    /** Without its template, a stream could not be rolled over. */
    private static void refuseIfStreamsNeed(Topology topology, String template) {
        topology.published().stream()
                .flatMap(collection -> Ageing.streamWrittenTo(collection).stream())
                .filter(stream -> Template.forStream(topology, stream)
                        .filter(own -> own.name().equals(template))
                        .isPresent())
                .findFirst()
                .ifPresent(stream -> {
                    throw Errors.illegalArgument(
                            "index template [%s] is in use by the data stream [%s]".formatted(template, stream));
                });
    }

    private static void refuseIfUsed(Topology topology, String component) {
        for (Template user : Kind.INDEX_TEMPLATE.in(topology)) {
            if (user.components().contains(component)
                    && !user.optionalComponents().contains(component)
                    && BuiltInTemplates.named(Kind.COMPONENT_TEMPLATE, component) == null) {
                throw Errors.illegalArgument("component template [%s] is still in use by the index template [%s]"
                        .formatted(component, user.name()));
            }
        }
    }

    private static List<Template> selected(Kind kind, Topology topology, @Nullable String names) {
        Patterns patterns = Patterns.of(names);
        return kind.in(topology).stream()
                .filter(template -> patterns.select(template.name()))
                .toList();
    }
}
