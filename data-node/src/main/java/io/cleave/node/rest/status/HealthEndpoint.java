package io.cleave.node.rest.status;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.json.Errors;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Health;
import io.cleave.model.topology.Node;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.catalog.ActiveCopies;
import io.cleave.node.coordination.names.IndexOptions;
import io.cleave.node.coordination.names.IndexResolver;
import io.cleave.node.rest.common.CommonParameters;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import tools.jackson.core.JsonGenerator;

/** The health of the cluster or of some collections, now or once it meets the caller's conditions. */
@Component
final class HealthEndpoint implements Endpoints {
    private static final Pattern NODE_COUNT = Pattern.compile("(>=|<=|>|<|ge\\(|le\\(|gt\\(|lt\\(|)(\\d{1,9})\\)?");

    private static final int REASONS_SHOWN = 20;

    private final Topologies topologies;
    private final IndexResolver resolver;

    private enum Level {
        CLUSTER,
        INDICES,
        SHARDS
    }

    private record View(Topology topology, List<DocumentCollection> collections, Health health) {
        int nodes() {
            return NodeEndpoints.live(topology).size();
        }
    }

    HealthEndpoint(Topologies topologies, IndexResolver resolver) {
        this.topologies = topologies;
        this.resolver = resolver;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(Need.MONITOR, this::health, "GET /_cluster/health")
                .add(Need.VIEW, this::health, "GET /_cluster/health/{index}");
    }

    private Handler.Work health(Request request) {
        String expression = request.optionalVariable("index");
        IndexOptions options = IndexOptions.EVERYTHING.expanding(request.list("expand_wildcards"));
        Level level = request.choice("level", Level.CLUSTER);
        Predicate<View> awaited = conditions(request);
        Deadline deadline = CommonParameters.changeDeadline(request);
        return () -> {
            for (Topology topology = topologies.current(); ; ) {
                View view = view(topology, expression, options);
                boolean met = !view.health.equals(Health.MISSING) && awaited.test(view);
                if (met || deadline.hasPassed()) {
                    return Response.json(met ? 200 : 408, json -> write(json, view, !met, level));
                }
                topology = topologies.await(topology.version() + 1, deadline.remaining());
            }
        };
    }

    private static Predicate<View> conditions(Request request) {
        Health.Colour colour = request.choice("wait_for_status", Health.Colour.RED);
        boolean noneRelocating = request.flag("wait_for_no_relocating_shards", false);
        boolean noneInitializing = request.flag("wait_for_no_initializing_shards", false);
        ActiveCopies active = CommonParameters.activeCopies(request, 0);
        IntPredicate nodes = nodeCount(request.string("wait_for_nodes", ">=0"));
        // No change waits in a queue here: each is committed before its request is answered.
        request.string("wait_for_events");
        return view -> view.health.status().isAtLeast(colour)
                && !(noneRelocating && view.health.relocating() > 0)
                && !(noneInitializing && view.health.initializing() > 0)
                && view.health.active() >= (active.equals(ActiveCopies.ALL) ? view.health.wanted() : active.count())
                && nodes.test(view.nodes());
    }

    private static IntPredicate nodeCount(String condition) {
        Matcher form = NODE_COUNT.matcher(condition);
        if (!form.matches()) {
            throw Errors.illegalArgument(
                    "[wait_for_nodes] must be a number, or such as [>=3], not [%s]".formatted(condition));
        }
        int bound = Integer.parseInt(form.group(2));
        return switch (form.group(1)) {
            case ">=", "ge(" -> count -> count >= bound;
            case "<=", "le(" -> count -> count <= bound;
            case ">", "gt(" -> count -> count > bound;
            case "<", "lt(" -> count -> count < bound;
            default -> count -> count == bound;
        };
    }

    private View view(Topology topology, @Nullable String expression, IndexOptions options) {
        try {
            List<DocumentCollection> collections = resolver.collections(topology, expression, options);
            return new View(topology, collections, Health.of(topology, collections));
        } catch (CleaveException failure) {
            if (failure.code() != ErrorCode.INDEX_NOT_FOUND) {
                throw failure;
            }
            return new View(topology, List.of(), Health.MISSING);
        }
    }

    private static void write(JsonGenerator json, View view, boolean timedOut, Level level) {
        json.writeStartObject().writeStringProperty("cluster_name", NodeEndpoints.CLUSTER_NAME);
        writeCounts(json, view.health);
        List<String> reasons = Health.reasons(view.topology, view.collections);
        if (!reasons.isEmpty()) {
            json.writePOJOProperty("reasons", reasons.subList(0, Math.min(REASONS_SHOWN, reasons.size())));
        }
        json.writeNumberProperty("active_primary_shards", view.health.primaries())
                .writeBooleanProperty("timed_out", timedOut)
                .writeNumberProperty("number_of_nodes", view.nodes())
                .writeNumberProperty(
                        "number_of_data_nodes",
                        NodeEndpoints.live(view.topology).stream()
                                .filter(Node::holdsData)
                                .count())
                .writeNumberProperty("delayed_unassigned_shards", 0)
                .writeNumberProperty("number_of_pending_tasks", 0)
                .writeNumberProperty("number_of_in_flight_fetch", 0)
                .writeNumberProperty("task_max_waiting_in_queue_millis", 0)
                .writeNumberProperty("active_shards_percent_as_number", view.health.activePercent());
        if (level != Level.CLUSTER) {
            json.writeObjectPropertyStart("indices");
            view.collections.forEach(collection -> write(json, view.topology, collection, level));
            json.writeEndObject();
        }
        json.writeEndObject();
    }

    private static void write(JsonGenerator json, Topology topology, DocumentCollection collection, Level level) {
        Health health = Health.of(topology, collection);
        writeCounts(json.writeObjectPropertyStart(collection.name()), health);
        json.writeNumberProperty("active_primary_shards", health.primaries())
                .writeNumberProperty("number_of_shards", collection.owners().size())
                .writeNumberProperty(
                        "number_of_replicas", collection.definition().replicas());
        if (level == Level.SHARDS) {
            json.writeObjectPropertyStart("shards");
            for (int number = 0; number < collection.owners().size(); number++) {
                Health shard =
                        Health.of(topology, collection, collection.owners().get(number));
                writeCounts(json.writeObjectPropertyStart(Integer.toString(number)), shard);
                json.writeBooleanProperty("primary_active", shard.primaries() > 0)
                        .writeEndObject();
            }
            json.writeEndObject();
        }
        json.writeEndObject();
    }

    private static void writeCounts(JsonGenerator json, Health health) {
        json.writeStringProperty("status", health.status().label())
                .writeNumberProperty("active_shards", health.active())
                .writeNumberProperty("relocating_shards", health.relocating())
                .writeNumberProperty("initializing_shards", health.initializing())
                .writeNumberProperty("unassigned_shards", health.unassigned())
                .writeNumberProperty("unassigned_primary_shards", health.unassignedPrimaries());
    }
}
