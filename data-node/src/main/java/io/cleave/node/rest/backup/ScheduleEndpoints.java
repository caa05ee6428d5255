package io.cleave.node.rest.backup;

import static io.cleave.engine.support.json.Json.object;

import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Json;
import io.cleave.model.control.Edit;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.backup.SnapshotNames;
import io.cleave.node.coordination.backup.schedule.PolicyHistory;
import io.cleave.node.coordination.backup.schedule.PolicyRuns;
import io.cleave.node.coordination.backup.schedule.SnapshotPolicy;
import io.cleave.node.coordination.catalog.Catalog;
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
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** {@code _slm}: the policies by which snapshots are taken and deleted. */
@Component
final class ScheduleEndpoints implements Endpoints {
    private static final int MAX_POLICIES = 100;

    private final Topologies topologies;
    private final Catalog catalog;
    private final PolicyRuns runs;

    ScheduleEndpoints(Topologies topologies, Catalog catalog, PolicyRuns runs) {
        this.topologies = topologies;
        this.catalog = catalog;
        this.runs = runs;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(Need.ADMINISTER, this::put, "PUT /_slm/policy/{id}")
                .add(Need.ADMINISTER, this::get, "GET /_slm/policy", "GET /_slm/policy/{id}")
                .add(Need.ADMINISTER, this::delete, "DELETE /_slm/policy/{id}")
                .add(Need.ADMINISTER, this::execute, "PUT,POST /_slm/policy/{id}/_execute")
                .add(Need.ADMINISTER, this::expire, "POST /_slm/_execute_retention")
                .add(
                        Need.ADMINISTER,
                        commit(new Edit.PutEntry(SnapshotPolicy.STOPPED_ENTRY, Map.of("stopped", true))),
                        "POST /_slm/stop")
                .add(Need.ADMINISTER, commit(new Edit.RemoveEntry(SnapshotPolicy.STOPPED_ENTRY)), "POST /_slm/start")
                .add(Need.MONITOR, _ -> this::status, "GET /_slm/status")
                .add(Need.MONITOR, _ -> this::totals, "GET /_slm/stats");
    }

    private Handler commit(Edit edit) {
        return request -> Acknowledged.change(catalog, request, _ -> List.of(edit));
    }

    private Response status() {
        boolean stopped = topologies.current().entries().containsKey(SnapshotPolicy.STOPPED_ENTRY);
        return Response.of(Map.of("operation_mode", stopped ? "STOPPED" : "RUNNING"));
    }

    private static SnapshotPolicy stored(Topology topology, String id) {
        SnapshotPolicy policy = SnapshotPolicy.ENTRIES.named(topology, id);
        if (policy == null) {
            throw new CleaveException(ErrorCode.RESOURCE_NOT_FOUND, "there is no snapshot policy [%s]".formatted(id));
        }
        return policy;
    }

    private Handler.Work put(Request request) {
        String id = SnapshotNames.checked("policy", request.variable("id"));
        Map<String, Object> body = Json.readObject(request.requiredBody());
        return Acknowledged.change(catalog, request, topology -> {
            Map<String, SnapshotPolicy> all = SnapshotPolicy.ENTRIES.all(topology);
            SnapshotPolicy old = all.get(id);
            if (old == null && all.size() >= MAX_POLICIES) {
                throw Errors.illegalArgument("a cluster has at most %d snapshot policies".formatted(MAX_POLICIES));
            }
            // A tool that stores the same policy at every start must not put its next run off.
            if (old != null && old.given().equals(body)) {
                return List.of();
            }
            SnapshotPolicy policy = SnapshotPolicy.read(
                    id, old == null ? 1 : old.version() + 1, Instant.now().truncatedTo(ChronoUnit.MILLIS), body);
            policy.check(topology);
            return List.of(new Edit.PutEntry(SnapshotPolicy.ENTRIES.key(id), policy.toEntry()));
        });
    }

    private Handler.Work delete(Request request) {
        String id = request.variable("id");
        return Acknowledged.change(
                catalog,
                request,
                topology -> List.of(
                        new Edit.RemoveEntry(
                                SnapshotPolicy.ENTRIES.key(stored(topology, id).id())),
                        new Edit.RemoveEntry(PolicyHistory.keyOf(id))));
    }

    private Handler.Work execute(Request request) {
        String id = request.variable("id");
        CommonParameters.changeDeadline(request);
        return () -> Response.of(Map.of("snapshot_name", runs.execute(stored(topologies.current(), id))));
    }

    private Handler.Work expire(Request request) {
        CommonParameters.changeDeadline(request);
        return () -> {
            SnapshotPolicy.ENTRIES.all(topologies.current()).values().forEach(runs::expire);
            return Response.acknowledged();
        };
    }

    private Handler.Work get(Request request) {
        Patterns ids = Patterns.of(request.optionalVariable("id"));
        CommonParameters.changeDeadline(request);
        return () -> {
            Topology topology = topologies.current();
            ids.plainNames().forEach(id -> stored(topology, id));
            Map<String, Object> answer = new TreeMap<>();
            SnapshotPolicy.ENTRIES.all(topology).values().stream()
                    .filter(policy -> ids.select(policy.id()))
                    .forEach(policy -> answer.put(policy.id(), shown(policy, PolicyHistory.of(topology, policy.id()))));
            return Response.of(answer);
        };
    }

    private static Map<String, Object> shown(SnapshotPolicy policy, PolicyHistory history) {
        Map<String, Object> shown = policy.toEntry();
        shown.putAll(object(
                "last_success", shown(history.lastSuccess()),
                "last_failure", shown(history.lastFailure()),
                "next_execution_millis", policy.schedule().after(Instant.now()).toEpochMilli(),
                "stats", counts(policy.id(), history)));
        return shown;
    }

    private static @Nullable Map<String, Object> shown(PolicyHistory.@Nullable Run run) {
        return run == null
                ? null
                : object(
                        "snapshot_name",
                        run.snapshot(),
                        "start_time",
                        run.startMillis(),
                        "time",
                        run.endMillis(),
                        "details",
                        run.failure());
    }

    private static Map<String, Object> counts(String id, PolicyHistory history) {
        return object(
                "policy",
                id,
                "snapshots_taken",
                history.taken(),
                "snapshots_failed",
                history.failed(),
                "snapshots_deleted",
                history.deleted());
    }

    private Response totals() {
        Topology topology = topologies.current();
        Set<String> ids = SnapshotPolicy.ENTRIES.all(topology).keySet();
        List<PolicyHistory> histories =
                ids.stream().map(id -> PolicyHistory.of(topology, id)).toList();
        return Response.of(object(
                "total_snapshots_taken",
                        histories.stream().mapToLong(PolicyHistory::taken).sum(),
                "total_snapshots_failed",
                        histories.stream().mapToLong(PolicyHistory::failed).sum(),
                "total_snapshots_deleted",
                        histories.stream().mapToLong(PolicyHistory::deleted).sum(),
                "policy_stats",
                        ids.stream()
                                .map(id -> counts(id, PolicyHistory.of(topology, id)))
                                .toList()));
    }
}
