package io.cleave.node.rest.catalog;

import io.cleave.engine.support.json.Errors;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.catalog.BuiltInTemplates;
import io.cleave.node.coordination.catalog.Template;
import io.cleave.node.coordination.catalog.TemplateChecks;
import io.cleave.node.rest.common.CommonParameters;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** Shows what index templates would give a new collection, and stores nothing. */
@Component
final class TemplateSimulation implements Endpoints {
    private static final String UNNAMED = "simulated";
    private final Topologies topologies;

    TemplateSimulation(Topologies topologies) {
        this.topologies = topologies;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(Need.ADMINISTER, this::forCollection, "POST /_index_template/_simulate_index/{name}")
                .add(
                        Need.ADMINISTER,
                        this::forTemplate,
                        "POST /_index_template/_simulate",
                        "POST /_index_template/_simulate/{name}");
    }

    /** The template in the body, if there is one, competes with those that are stored. */
    private Handler.Work forCollection(Request request) {
        String name = request.variable("name");
        Optional<Template> given = given(request, UNNAMED);
        return () -> {
            Topology topology = topologies.current();
            given.ifPresent(template -> check(topology, template));
            return Stream.concat(
                            Template.forName(topology, name).stream(),
                            Template.matching(given.stream().toList(), name).stream())
                    .max(Comparator.comparingLong(Template::rank))
                    .or(() -> BuiltInTemplates.forWrite(topology, name))
                    .map(winner -> answer(topology, winner))
                    .orElseGet(() -> Response.of(Map.of()));
        };
    }

    /** The template in the body takes the place of the stored one of that name. */
    private Handler.Work forTemplate(Request request) {
        String name = request.optionalVariable("name");
        Optional<Template> given = given(request, Objects.requireNonNullElse(name, UNNAMED));
        if (name == null && given.isEmpty()) {
            throw Errors.invalid("either an index template's name or a template is required");
        }
        return () -> {
            Topology topology = topologies.current();
            given.ifPresent(template -> check(topology, template));
            return answer(
                    topology,
                    given.or(() -> Optional.ofNullable(name)
                                    .map(known -> Template.Kind.INDEX_TEMPLATE.named(topology, known)))
                            .or(() -> Optional.ofNullable(name)
                                    .map(known -> BuiltInTemplates.named(Template.Kind.INDEX_TEMPLATE, known)))
                            .orElseThrow(() -> Errors.illegalArgument(
                                    "unable to simulate template [%s] that does not exist".formatted(name))));
        };
    }

    private static Optional<Template> given(Request request, String name) {
        CommonParameters.readLocally(request);
        return Optional.of(request.bodyObject())
                .filter(body -> !body.isEmpty())
                .map(body -> Template.read(Template.Kind.INDEX_TEMPLATE, name, body));
    }

    private static void check(Topology topology, Template template) {
        TemplateEndpoints.refuseTie(topology, template);
        TemplateChecks.checkPut(topology, template);
    }

    private static Response answer(Topology topology, Template winner) {
        List<?> overlapping = Stream.of(Template.Kind.TEMPLATE, Template.Kind.INDEX_TEMPLATE)
                .flatMap(kind -> kind.in(topology).stream())
                .filter(other -> other.overlaps(winner)
                        && !(other.kind() == winner.kind() && other.name().equals(winner.name())))
                .map(other -> Map.of("name", other.name(), "index_patterns", other.patterns()))
                .toList();
        return Response.of(Map.of("template", winner.composed(topology).shown(false), "overlapping", overlapping));
    }
}
