package io.cleave.node.rest.lifecycle;

import io.cleave.engine.support.json.Errors;
import io.cleave.model.control.Edit;
import io.cleave.model.definition.Definition;
import io.cleave.model.lifecycle.Ageing;
import io.cleave.model.lifecycle.LifecycleState;
import io.cleave.model.lifecycle.StoredPolicy;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.catalog.Catalog;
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
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.springframework.stereotype.Component;

/** Shows where collections stand in their policies, retries their steps, and takes their policies away. */
@Component
final class ProgressEndpoints implements Endpoints {
    private final Topologies topologies;
    private final IndexResolver resolver;
    private final Catalog catalog;

    ProgressEndpoints(Topologies topologies, IndexResolver resolver, Catalog catalog) {
        this.topologies = topologies;
        this.resolver = resolver;
        this.catalog = catalog;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(Need.VIEW, this::explain, "GET /_ilm/explain", "GET /{index}/_ilm/explain")
                .add(Need.MANAGE, this::retry, "POST /{index}/_ilm/retry")
                .add(Need.MANAGE, this::remove, "POST /{index}/_ilm/remove");
    }

    private List<DocumentCollection> named(Topology topology, Request request) {
        return resolver.collections(topology, request.optionalVariable("index"), IndexOptions.DEFAULT);
    }

    private Handler.Work explain(Request request) {
        boolean onlyErrors = request.flag("only_errors", false);
        boolean onlyManaged = request.flag("only_managed", false) || onlyErrors;
        CommonParameters.changeDeadline(request);
        return () -> {
            Topology topology = topologies.current();
            Map<String, Object> indices = new TreeMap<>();
            for (DocumentCollection collection : named(topology, request)) {
                String policy = Ageing.policy(collection).orElse(null);
                if (policy == null) {
                    if (!onlyManaged) {
                        indices.put(collection.name(), Map.of("index", collection.name(), "managed", false));
                    }
                    continue;
                }
                LifecycleState stored = LifecycleState.of(topology, collection.id());
                LifecycleState state = stored != null && stored.policy().equals(policy)
                        ? stored
                        : LifecycleState.start(policy, Ageing.created(collection));
                if (!onlyErrors || state.isInError() || !StoredPolicy.ENTRIES.exists(topology, policy)) {
                    indices.put(collection.name(), describe(collection, state));
                }
            }
            return Response.of(Map.of("indices", indices));
        };
    }

    private static Map<String, Object> describe(DocumentCollection collection, LifecycleState state) {
        String action = state.position().kind().label();
        Instant origin = Ageing.origin(collection);
        Map<String, Object> about = new LinkedHashMap<>();
        about.put("index", collection.name());
        about.put("managed", true);
        about.put("policy", state.policy());
        about.put("index_creation_date_millis", Ageing.created(collection).toEpochMilli());
        about.put("lifecycle_date_millis", origin.toEpochMilli());
        about.put("age", Math.max(0, Duration.between(origin, Instant.now()).toSeconds()) + "s");
        about.put("phase", state.position().phase().label());
        about.put("phase_time_millis", state.phaseSince().toEpochMilli());
        about.put("action", action);
        about.put(
                "step",
                state.isInError()
                        ? "ERROR"
                        : action.equals("rollover") && state.status() == LifecycleState.Status.WAITING
                                ? "check-rollover-ready"
                                : action);
        about.put("step_time_millis", state.since().toEpochMilli());
        if (state.isInError()) {
            about.put("failed_step", action);
            about.put("is_auto_retryable_error", state.status() == LifecycleState.Status.FAILED);
            about.put("failed_step_retry_count", state.retries());
            about.put("step_info", Errors.asMap(Errors.illegalArgument(state.detail())));
        } else if (!state.detail().isEmpty()) {
            about.put(
                    "step_info",
                    Map.of(state.status() == LifecycleState.Status.RUNNING ? "operation" : "message", state.detail()));
        }
        return about;
    }

    private Handler.Work retry(Request request) {
        return Acknowledged.change(catalog, request, topology -> {
            List<Edit> edits = new ArrayList<>();
            for (DocumentCollection collection : named(topology, request)) {
                LifecycleState state = LifecycleState.of(topology, collection.id());
                if (state != null && state.isInError()) {
                    edits.add(new Edit.PutEntry(
                            LifecycleState.ENTRY_PREFIX + collection.id(),
                            state.retried(Instant.now()).toEntry()));
                }
            }
            if (edits.isEmpty()) {
                throw Errors.illegalArgument(
                        "cannot retry: no step of [%s] has failed".formatted(request.variable("index")));
            }
            return edits;
        });
    }

    private Handler.Work remove(Request request) {
        Handler.Work change = Acknowledged.change(
                catalog,
                request,
                topology -> named(topology, request).stream()
                        .<Edit>map(collection -> {
                            Definition old = collection.definition();
                            Map<String, Object> settings = new TreeMap<>(old.settings());
                            settings.keySet().removeAll(Set.of(Ageing.POLICY, Ageing.ROLLOVER_ALIAS));
                            return new Edit.Redefine(collection.id(), old.withSettings(old.replicas(), settings));
                        })
                        .toList());
        return () -> {
            change.run();
            return Response.of(Map.of("has_failures", false, "failed_indexes", List.of()));
        };
    }
}
