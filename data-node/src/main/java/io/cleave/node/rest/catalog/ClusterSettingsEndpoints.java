package io.cleave.node.rest.catalog;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Options;
import io.cleave.model.control.Edit;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.catalog.Catalog;
import io.cleave.node.coordination.catalog.ClusterSettings;
import io.cleave.node.coordination.catalog.RemoteChanges;
import io.cleave.node.coordination.catalog.Setting;
import io.cleave.node.coordination.catalog.Settings;
import io.cleave.node.rest.common.CommonParameters;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.stereotype.Component;

/**
 * The settings of the whole cluster. Both scopes are stored, and a transient one wins over a persistent one; the entry
 * {@code cluster-settings} holds what results, for the control plane.
 */
@Component
public final class ClusterSettingsEndpoints implements Endpoints {
    private static final List<String> SCOPES = List.of("persistent", "transient");

    private final Topologies topologies;
    private final Catalog catalog;
    private final RemoteChanges remotes;

    ClusterSettingsEndpoints(Topologies topologies, Catalog catalog, RemoteChanges remotes) {
        this.remotes = remotes;
        this.topologies = topologies;
        this.catalog = catalog;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(Need.ADMINISTER, this::get, "GET /_cluster/settings")
                .add(Need.ADMINISTER, this::put, "PUT /_cluster/settings");
    }

    private Handler.Work get(Request request) {
        boolean flat = request.flag("flat_settings", false);
        boolean withDefaults = request.flag("include_defaults", false);
        CommonParameters.changeDeadline(request);
        return () -> {
            Topology topology = topologies.current();
            Map<String, Object> answer = new LinkedHashMap<>();
            SCOPES.forEach(scope -> answer.put(
                    scope,
                    Settings.shown(ClusterSettings.stored(topology, ClusterSettings.ENTRY + "/" + scope), flat)));
            if (withDefaults) {
                Map<String, Object> defaults = new TreeMap<>(ClusterSettings.DEFAULTS);
                defaults.keySet()
                        .removeAll(ClusterSettings.stored(topology, ClusterSettings.ENTRY)
                                .keySet());
                answer.put("defaults", Settings.shown(defaults, flat));
            }
            return Response.of(answer);
        };
    }

    private Handler.Work put(Request request) {
        Options body = Options.body("cluster settings", request.bodyObject());
        Map<String, Map<String, Object>> changes = new LinkedHashMap<>();
        SCOPES.forEach(scope -> changes.put(scope, RemoteChanges.canonical(Settings.flatten(body.map(scope), ""))));
        body.done();
        if (changes.values().stream().allMatch(Map::isEmpty)) {
            throw Errors.invalid("no settings to update");
        }
        Map<String, Object> credentials = remotes.takeCredentials(changes.values());
        changes.values()
                .forEach(change -> Setting.checkAll(ClusterSettings.RULES, Settings.changed(Map.of(), change), true));
        boolean flat = request.flag("flat_settings", false);
        Deadline deadline = CommonParameters.changeDeadline(request);
        return () -> {
            catalog.commit(topology -> plan(topology, changes, credentials), deadline);
            Map<String, Object> answer = new LinkedHashMap<>(Map.of("acknowledged", catalog.spread(deadline)));
            changes.forEach((scope, change) ->
                    answer.put(scope, Settings.shown(Settings.changed(Map.of(), change), flat)));
            return Response.of(answer);
        };
    }

    private List<Edit> plan(
            Topology topology, Map<String, Map<String, Object>> changes, Map<String, Object> credentials) {
        Map<String, Map<String, Object>> scopes = new LinkedHashMap<>();
        changes.forEach((scope, change) -> scopes.put(
                scope,
                Settings.changed(ClusterSettings.stored(topology, ClusterSettings.ENTRY + "/" + scope), change)));
        List<Edit> edits = new ArrayList<>(List.of(remotes.settle(topology, scopes.values(), credentials)));
        scopes.forEach(
                (scope, settings) -> edits.add(new Edit.PutEntry(ClusterSettings.ENTRY + "/" + scope, settings)));
        edits.add(new Edit.PutEntry(ClusterSettings.ENTRY, Settings.overlaid(scopes.values())));
        return edits;
    }
}
