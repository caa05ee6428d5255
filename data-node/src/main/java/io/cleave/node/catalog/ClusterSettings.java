package io.cleave.node.catalog;

import io.cleave.model.control.Edit;
import io.cleave.model.topology.RateLimit;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.Topologies;
import io.cleave.node.concurrent.Deadline;
import io.cleave.node.http.BodyObject;
import io.cleave.node.http.Endpoints;
import io.cleave.node.http.Errors;
import io.cleave.node.http.Handler;
import io.cleave.node.http.Request;
import io.cleave.node.http.Response;
import io.cleave.node.http.Routes;
import io.cleave.node.remote.RemoteSettings;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;
import org.springframework.util.PatternMatchUtils;

/**
 * The settings of the whole cluster. Both scopes are stored, and a transient one wins over a persistent one; the entry
 * {@code cluster-settings} holds what results, for the control plane.
 */
@Component
public final class ClusterSettings implements Endpoints {
    static final String DESTRUCTIVE_REQUIRES_NAME = "action.destructive_requires_name";

    private static final String AUTO_CREATE = "action.auto_create_index";
    private static final String ENTRY = RateLimit.SETTINGS_ENTRY;
    private static final List<String> SCOPES = List.of("persistent", "transient");
    private static final Map<String, Object> DEFAULTS = Map.of(DESTRUCTIVE_REQUIRES_NAME, "true", AUTO_CREATE, "true");
    private static final List<Setting> RULES = List.of(
            Setting.flag(DESTRUCTIVE_REQUIRES_NAME),
            Setting.any(AUTO_CREATE),
            // These are checked as a whole, once a change has been applied.
            Setting.any(RemoteSettings.PREFIX + "*"),
            Setting.number("action.search.shard_count.limit", 1, Long.MAX_VALUE),
            // The control plane checks these.
            Setting.any(RateLimit.COPYING.setting()),
            Setting.any(RateLimit.SETTLING.setting()),
            Setting.any("cluster.autopilot.enabled"),
            Setting.any("cluster.routing.allocation.enable"),
            Setting.any("cluster.routing.rebalance.enable"),
            Setting.any("cluster.routing.allocation.cluster_concurrent_rebalance"),
            Setting.any("cluster.routing.allocation.disk.watermark.low"),
            Setting.any("cluster.routing.allocation.disk.watermark.high"));

    private final Topologies topologies;
    private final Catalog catalog;
    private final RemoteChanges remotes;

    ClusterSettings(Topologies topologies, Catalog catalog, RemoteChanges remotes) {
        this.remotes = remotes;
        this.topologies = topologies;
        this.catalog = catalog;
    }

    static boolean destructiveRequiresName(Topology topology) {
        return value(topology, DESTRUCTIVE_REQUIRES_NAME).equals("true");
    }

    /** The setting is true, false, or patterns with a plus or a minus, of which the first that matches decides. */
    public static boolean mayCreateOnWrite(Topology topology, String name) {
        String rules = value(topology, AUTO_CREATE);
        if (rules.equals("true") || rules.equals("false")) {
            return rules.equals("true");
        }
        return Stream.of(rules.split(",", -1))
                .map(String::strip)
                .filter(rule -> PatternMatchUtils.simpleMatch(rule.replaceFirst("^[+-]", ""), name))
                .findFirst()
                .filter(rule -> !rule.startsWith("-"))
                .isPresent();
    }

    private static String value(Topology topology, String name) {
        return String.valueOf(stored(topology, ENTRY).getOrDefault(name, DEFAULTS.get(name)));
    }

    private static Map<String, Object> stored(Topology topology, String key) {
        return topology.entries().getOrDefault(key, Map.of());
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(this::get, "GET /_cluster/settings").add(this::put, "PUT /_cluster/settings");
    }

    private Handler.Work get(Request request) {
        boolean flat = request.flag("flat_settings", false);
        boolean withDefaults = request.flag("include_defaults", false);
        Catalog.deadline(request);
        return () -> {
            Topology topology = topologies.current();
            Map<String, Object> answer = new LinkedHashMap<>();
            SCOPES.forEach(scope -> answer.put(scope, Settings.shown(stored(topology, ENTRY + "/" + scope), flat)));
            if (withDefaults) {
                Map<String, Object> defaults = new TreeMap<>(DEFAULTS);
                defaults.keySet().removeAll(stored(topology, ENTRY).keySet());
                answer.put("defaults", Settings.shown(defaults, flat));
            }
            return Response.of(answer);
        };
    }

    private Handler.Work put(Request request) {
        BodyObject body = new BodyObject("cluster settings", request.bodyObject());
        Map<String, Map<String, Object>> changes = new LinkedHashMap<>();
        SCOPES.forEach(scope -> changes.put(scope, RemoteChanges.canonical(Settings.flatten(body.map(scope), ""))));
        body.requireFullyRead();
        if (changes.values().stream().allMatch(Map::isEmpty)) {
            throw Errors.invalid("no settings to update");
        }
        Map<String, Object> credentials = remotes.takeCredentials(changes.values());
        changes.values().forEach(change -> Setting.checkAll(RULES, Settings.changed(Map.of(), change), true));
        boolean flat = request.flag("flat_settings", false);
        Deadline deadline = Catalog.deadline(request);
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
        changes.forEach((scope, change) ->
                scopes.put(scope, Settings.changed(stored(topology, ENTRY + "/" + scope), change)));
        List<Edit> edits = new ArrayList<>(List.of(remotes.settle(topology, scopes.values(), credentials)));
        scopes.forEach((scope, settings) -> edits.add(new Edit.PutEntry(ENTRY + "/" + scope, settings)));
        edits.add(new Edit.PutEntry(ENTRY, Settings.overlaid(scopes.values())));
        return edits;
    }
}
