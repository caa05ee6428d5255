package io.cleave.node.rest.lifecycle;

import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.json.Options;
import io.cleave.model.control.Edit;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.lifecycle.Ageing;
import io.cleave.model.lifecycle.Policy;
import io.cleave.model.lifecycle.StoredPolicy;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.catalog.Catalog;
import io.cleave.node.coordination.catalog.Names;
import io.cleave.node.coordination.names.Patterns;
import io.cleave.node.rest.common.Acknowledged;
import io.cleave.node.rest.common.CommonParameters;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.springframework.stereotype.Component;

/** Stores lifecycle policies, and stops and starts them all. */
@Component
final class PolicyEndpoints implements Endpoints {
    private final Topologies topologies;
    private final Catalog catalog;

    PolicyEndpoints(Topologies topologies, Catalog catalog) {
        this.topologies = topologies;
        this.catalog = catalog;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(Need.ADMINISTER, this::put, "PUT /_ilm/policy/{name}")
                .add(Need.MONITOR, this::get, "GET /_ilm/policy", "GET /_ilm/policy/{name}")
                .add(Need.ADMINISTER, this::delete, "DELETE /_ilm/policy/{name}")
                .add(
                        Need.ADMINISTER,
                        request -> Acknowledged.change(
                                catalog,
                                request,
                                _ -> List.of(new Edit.PutEntry(Policy.STOPPED_ENTRY, Map.of("stopped", true)))),
                        "POST /_ilm/stop")
                .add(
                        Need.ADMINISTER,
                        request -> Acknowledged.change(
                                catalog, request, _ -> List.of(new Edit.RemoveEntry(Policy.STOPPED_ENTRY))),
                        "POST /_ilm/start")
                .add(Need.MONITOR, _ -> this::status, "GET /_ilm/status");
    }

    private Response status() {
        boolean stopped = topologies.current().entries().containsKey(Policy.STOPPED_ENTRY);
        return Response.of(Map.of("operation_mode", stopped ? "STOPPED" : "RUNNING"));
    }

    private Handler.Work put(Request request) {
        String name = request.variable("name");
        Names.checkEntry(name, "policy");
        Options body = Options.body("put lifecycle", Json.readObject(request.requiredBody()));
        Map<String, Object> policy = body.map("policy");
        body.done();
        Policy parsed = Policy.parse(policy);
        return Acknowledged.change(catalog, request, topology -> {
            StoredPolicy old = StoredPolicy.ENTRIES.named(topology, name);
            StoredPolicy next = new StoredPolicy(
                    old == null ? 1 : old.version() + 1,
                    Instant.now().truncatedTo(ChronoUnit.MILLIS).toString(),
                    policy,
                    parsed);
            return List.of(new Edit.PutEntry(StoredPolicy.ENTRIES.key(name), next.toEntry()));
        });
    }

    private Handler.Work get(Request request) {
        Patterns names = Patterns.of(request.optionalVariable("name"));
        CommonParameters.changeDeadline(request);
        return () -> {
            Topology topology = topologies.current();
            names.plainNames().forEach(name -> requireStored(topology, name));
            Map<String, Object> answer = new TreeMap<>();
            StoredPolicy.ENTRIES.all(topology).forEach((name, stored) -> {
                if (names.select(name)) {
                    List<DocumentCollection> users = users(topology, name);
                    Map<String, Object> shown = stored.toEntry();
                    shown.put(
                            "in_use_by",
                            Map.of(
                                    "indices",
                                            users.stream()
                                                    .map(DocumentCollection::name)
                                                    .toList(),
                                    "data_streams",
                                            users.stream()
                                                    .flatMap(user -> Ageing.stream(user).stream())
                                                    .distinct()
                                                    .toList()));
                    answer.put(name, shown);
                }
            });
            return Response.of(answer);
        };
    }

    private Handler.Work delete(Request request) {
        String name = request.variable("name");
        return Acknowledged.change(catalog, request, topology -> {
            requireStored(topology, name);
            List<DocumentCollection> users = users(topology, name);
            if (!users.isEmpty()) {
                throw Errors.illegalArgument("Cannot delete policy [%s]. It is in use by %d indices, such as [%s]"
                        .formatted(name, users.size(), users.getFirst().name()));
            }
            return List.of(new Edit.RemoveEntry(StoredPolicy.ENTRIES.key(name)));
        });
    }

    private static void requireStored(Topology topology, String name) {
        if (!StoredPolicy.ENTRIES.exists(topology, name)) {
            throw new CleaveException(ErrorCode.RESOURCE_NOT_FOUND, "Lifecycle policy not found: " + name);
        }
    }

    private static List<DocumentCollection> users(Topology topology, String name) {
        return topology.published().stream()
                .filter(collection -> Ageing.policy(collection).equals(Optional.of(name)))
                .toList();
    }
}
