package io.cleave.node.rest.remote;

import static io.cleave.engine.support.json.Json.object;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.json.Options;
import io.cleave.model.control.Edit;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.backup.SnapshotNames;
import io.cleave.node.coordination.catalog.Catalog;
import io.cleave.node.coordination.following.AutoFollow;
import io.cleave.node.coordination.following.Followers;
import io.cleave.node.rest.common.Acknowledged;
import io.cleave.node.rest.common.CommonParameters;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.springframework.stereotype.Component;

/** {@code _ccr/auto_follow}: the rules by which new collections of a remote are followed. */
@Component
final class AutoFollowEndpoints implements Endpoints {
    private static final int MAX_PATTERNS = 100;

    private final Topologies topologies;
    private final Catalog catalog;
    private final Followers followers;

    AutoFollowEndpoints(Topologies topologies, Catalog catalog, Followers followers) {
        this.topologies = topologies;
        this.catalog = catalog;
        this.followers = followers;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(Need.ADMINISTER, this::put, "PUT /_ccr/auto_follow/{name}")
                .add(Need.ADMINISTER, this::get, "GET /_ccr/auto_follow", "GET /_ccr/auto_follow/{name}")
                .add(
                        Need.ADMINISTER,
                        change((name, _) -> new Edit.RemoveEntry(AutoFollow.ENTRIES.key(name))),
                        "DELETE /_ccr/auto_follow/{name}")
                .add(
                        Need.ADMINISTER,
                        change((name, auto) -> auto.active(false).storedAs(name)),
                        "POST /_ccr/auto_follow/{name}/pause")
                .add(
                        Need.ADMINISTER,
                        change((name, auto) -> auto.active(true).storedAs(name)),
                        "POST /_ccr/auto_follow/{name}/resume");
    }

    private Handler.Work put(Request request) {
        String name = SnapshotNames.checked("auto-follow pattern", request.variable("name"));
        Options body = Options.body("auto_follow", request.bodyObject());
        AutoFollow.Rule rule = new AutoFollow.Rule(
                body.requiredString("remote_cluster"),
                body.strings("leader_index_patterns"),
                body.strings("leader_index_exclusion_patterns"),
                body.string("follow_index_pattern", AutoFollow.LEADER_NAME),
                body.map("settings"));
        body.acceptHints(FollowEndpoints.TUNING);
        body.done();
        if (rule.patterns().isEmpty()
                || rule.patterns().size() + rule.exclusions().size() > MAX_PATTERNS) {
            throw body.refusal("needs [leader_index_patterns], and at most %d patterns in all".formatted(MAX_PATTERNS));
        }
        Deadline deadline = CommonParameters.changeDeadline(request);
        return () -> Acknowledged.of(followers.putRule(name, rule, deadline));
    }

    private Handler change(BiFunction<String, AutoFollow, Edit> edit) {
        return request -> {
            String name = request.variable("name");
            return Acknowledged.change(catalog, request, topology -> List.of(edit.apply(name, stored(topology, name))));
        };
    }

    private static AutoFollow stored(Topology topology, String name) {
        AutoFollow auto = AutoFollow.ENTRIES.named(topology, name);
        if (auto == null) {
            throw new CleaveException(
                    ErrorCode.RESOURCE_NOT_FOUND, "auto-follow pattern [%s] is missing".formatted(name));
        }
        return auto;
    }

    private Handler.Work get(Request request) {
        String only = request.optionalVariable("name");
        CommonParameters.changeDeadline(request);
        return () -> {
            Topology topology = topologies.current();
            Map<String, AutoFollow> chosen =
                    only == null ? AutoFollow.ENTRIES.all(topology) : Map.of(only, stored(topology, only));
            return Response.of(Map.of(
                    "patterns",
                    chosen.entrySet().stream()
                            .map(each -> object("name", each.getKey(), "pattern", shown(each.getValue())))
                            .toList()));
        };
    }

    private static Map<String, Object> shown(AutoFollow auto) {
        AutoFollow.Rule rule = auto.rule();
        return object(
                "active",
                auto.active(),
                "remote_cluster",
                rule.remote(),
                "leader_index_patterns",
                rule.patterns(),
                "leader_index_exclusion_patterns",
                rule.exclusions(),
                "follow_index_pattern",
                rule.naming(),
                "settings",
                rule.settings());
    }
}
