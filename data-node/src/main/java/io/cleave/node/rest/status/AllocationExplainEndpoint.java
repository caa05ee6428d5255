package io.cleave.node.rest.status;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Options;
import io.cleave.model.control.ControlProtocol.Objection;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Shard;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.ControlLink;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.names.IndexResolver;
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
import java.util.Optional;
import org.springframework.stereotype.Component;

/** Says where a copy of a shard is, and what the control plane's rules hold against each node taking one. */
@Component
final class AllocationExplainEndpoint implements Endpoints {
    private final Topologies topologies;
    private final ControlLink controlPlane;

    AllocationExplainEndpoint(Topologies topologies, ControlLink controlPlane) {
        this.topologies = topologies;
        this.controlPlane = controlPlane;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(Need.MONITOR, this::explain, "GET,POST /_cluster/allocation/explain");
    }

    private Handler.Work explain(Request request) {
        Options body = Options.body("allocation explain", request.bodyObject());
        boolean hasDetails = body.has("shard") || body.has("primary");
        String index = body.string("index");
        long number = body.whole("shard", -1);
        boolean primary = body.flag("primary", false);
        body.done();
        if (index == null ? hasDetails : number < 0) {
            throw Errors.invalid("give [index] and [shard] together, or no body for the first shard that lacks a copy");
        }
        Deadline deadline = CommonParameters.changeDeadline(request);
        return () -> {
            Topology topology = topologies.current();
            if (index == null) {
                return firstThatLacksACopy(topology, deadline);
            }
            DocumentCollection collection = topology.named(index);
            if (collection == null) {
                throw IndexResolver.notFound(index);
            }
            if (number >= collection.owners().size()) {
                throw Errors.illegalArgument("[%s] has no shard %d".formatted(index, number));
            }
            return answer(topology, collection, (int) number, primary, deadline);
        };
    }

    private Response firstThatLacksACopy(Topology topology, Deadline deadline) {
        for (DocumentCollection collection : topology.published()) {
            for (int number = 0; number < collection.owners().size(); number++) {
                Shard shard = collection.owners().get(number);
                if (lacksACopy(topology, collection, shard)) {
                    return answer(topology, collection, number, !topology.isLive(shard.primary()), deadline);
                }
            }
        }
        throw Errors.illegalArgument("no shard lacks a copy; give [index] and [shard] to explain one that is assigned");
    }

    private static boolean lacksACopy(Topology topology, DocumentCollection collection, Shard shard) {
        return shard.copies().stream().filter(topology::isLive).count()
                <= collection.definition().replicas();
    }

    private Response answer(
            Topology topology, DocumentCollection collection, int number, boolean primary, Deadline deadline) {
        Shard shard = collection.owners().get(number);
        if (!primary && collection.definition().replicas() == 0) {
            throw Errors.illegalArgument("[%s] has no replicas; set [primary] to true".formatted(collection.name()));
        }
        Optional<String> holder = shard.copies().stream()
                .filter(node -> node.equals(shard.primary()) == primary && topology.isLive(node))
                .filter(_ -> primary || !lacksACopy(topology, collection, shard))
                .findFirst();
        Map<String, List<Objection>> nodes =
                controlPlane.explain(collection.coreOf(shard), deadline).nodes();
        Map<String, Object> answer = new LinkedHashMap<>();
        answer.put("index", collection.name());
        answer.put("shard", number);
        answer.put("primary", primary);
        answer.put(
                "current_state",
                holder.map(node -> shard.inSync().contains(node) ? "started" : "initializing")
                        .orElse("unassigned"));
        holder.ifPresent(node -> answer.put("current_node", Map.of("name", node)));
        String possible = nodes.containsValue(List.of()) ? "yes" : "no";
        answer.put(
                holder.isPresent() ? "can_move_to_other_node" : "can_allocate",
                topology.isLive(shard.primary()) ? possible : "no_valid_shard_copy");
        answer.put(
                "node_allocation_decisions",
                nodes.entrySet().stream()
                        .map(node -> decision(node.getKey(), node.getValue()))
                        .toList());
        return Response.of(answer);
    }

    private static Map<String, Object> decision(String node, List<Objection> objections) {
        Map<String, Object> decision = new LinkedHashMap<>();
        decision.put("node_name", node);
        decision.put("node_decision", objections.isEmpty() ? "yes" : "no");
        decision.put(
                "deciders",
                objections.stream()
                        .map(objection -> Map.of(
                                "decider", objection.rule(), "decision", "NO", "explanation", objection.reason()))
                        .toList());
        return decision;
    }
}
