package io.cleave.node.rest.catalog;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Options;
import io.cleave.model.control.CoreReport;
import io.cleave.model.control.Edit;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.lifecycle.Ageing;
import io.cleave.model.lifecycle.RolloverConditions;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.catalog.ActiveCopies;
import io.cleave.node.coordination.catalog.Blueprint;
import io.cleave.node.coordination.catalog.Catalog;
import io.cleave.node.coordination.catalog.DataStream;
import io.cleave.node.coordination.catalog.Rollovers;
import io.cleave.node.coordination.names.Alias;
import io.cleave.node.coordination.names.DatedNames;
import io.cleave.node.coordination.status.NodeSurvey;
import io.cleave.node.rest.common.CommonParameters;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** Rolls an alias or a data stream over, if its collection is old or large enough. */
@Component
final class RolloverEndpoint implements Endpoints {
    private final Topologies topologies;
    private final Rollovers rollovers;
    private final Catalog catalog;
    private final NodeSurvey survey;

    RolloverEndpoint(Topologies topologies, Rollovers rollovers, Catalog catalog, NodeSurvey survey) {
        this.topologies = topologies;
        this.rollovers = rollovers;
        this.catalog = catalog;
        this.survey = survey;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(Need.ADMINISTER, this::rollOver, "POST /{alias}/_rollover", "POST /{alias}/_rollover/{name}");
    }

    private Handler.Work rollOver(Request request) {
        String target = request.variable("alias");
        String givenName = request.optionalVariable("name");
        Options body = Options.body("rollover", request.bodyObject());
        RolloverConditions conditions = RolloverConditions.parse(body.map("conditions"));
        Blueprint blueprint = Blueprint.readAll(body);
        boolean dryRun = request.flag("dry_run", false);
        ActiveCopies copies = CommonParameters.activeCopies(request, 1);
        Deadline deadline = CommonParameters.changeDeadline(request);
        return () -> {
            Topology before = topologies.current();
            Alias alias = rollovers.writeAlias(before, target);
            if (DataStream.isOne(alias) && (givenName != null || !blueprint.equals(Blueprint.EMPTY))) {
                throw Errors.illegalArgument(
                        "the rollover of a data stream takes no name, settings, mappings or aliases");
            }
            DocumentCollection old = alias.collection();
            String asked = givenName != null ? givenName : rollovers.nextName(before, alias);
            String name = DatedNames.resolve(asked);
            Function<Topology, List<Edit>> plan = topology -> {
                Alias current = rollovers.writeAlias(topology, target);
                if (!current.collection().id().equals(old.id())) {
                    throw new CleaveException(ErrorCode.CONCURRENT_EDIT, "[%s] was just rolled over".formatted(target));
                }
                return rollovers.plan(topology, current, asked, blueprint);
            };
            // A dry run, and a run that is not due, are refused for the same reasons as a real one.
            var _ = plan.apply(before);

            List<CoreReport.Size> sizes = sizes(old);
            Duration age = Duration.between(Ageing.created(old), Instant.now());
            Map<String, Boolean> reached = new LinkedHashMap<>();
            conditions.limits().forEach(limit -> reached.put(limit.label(), limit.isReached(age, sizes)));
            boolean rolled = conditions.areMet(age, sizes) && !dryRun;
            if (rolled) {
                catalog.commit(plan, deadline);
            }
            return Response.of(new TreeMap<>(Map.of(
                    "shards_acknowledged", rolled && catalog.awaitCreated(name, copies, deadline),
                    "acknowledged", rolled && catalog.spread(deadline),
                    "old_index", old.name(),
                    "new_index", name,
                    "rolled_over", rolled,
                    "dry_run", dryRun,
                    "conditions", reached)));
        };
    }

    private List<CoreReport.Size> sizes(DocumentCollection collection) {
        NodeSurvey.Sizes reported = survey.sizes(List.of(collection));
        return collection.owners().stream()
                .flatMap(shard -> Stream.ofNullable(reported.of(collection.coreOf(shard), shard.primary())))
                .toList();
    }
}
