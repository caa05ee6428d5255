package io.cleave.node.rest.remote;

import static io.cleave.engine.support.json.Json.object;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.concurrent.Futures;
import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Options;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.catalog.ActiveCopies;
import io.cleave.node.coordination.catalog.Catalog;
import io.cleave.node.coordination.following.FollowJobs;
import io.cleave.node.coordination.following.Followers;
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
import io.cleave.node.shard.following.Follower;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** {@code _ccr}: collections that follow those of another cluster. */
@Component
final class FollowEndpoints implements Endpoints {
    /** Elasticsearch's sizes of reads and writes, which Cleave chooses by itself. */
    static final String[] TUNING = {
        "max_read_request_operation_count",
        "max_read_request_size",
        "max_outstanding_read_requests",
        "max_write_request_operation_count",
        "max_write_request_size",
        "max_outstanding_write_requests",
        "max_write_buffer_count",
        "max_write_buffer_size",
        "max_retry_delay",
        "read_poll_timeout"
    };

    private final Topologies topologies;
    private final IndexResolver resolver;
    private final Catalog catalog;
    private final Followers followers;
    private final FollowJobs jobs;

    FollowEndpoints(
            Topologies topologies, IndexResolver resolver, Catalog catalog, Followers followers, FollowJobs jobs) {
        this.topologies = topologies;
        this.resolver = resolver;
        this.catalog = catalog;
        this.followers = followers;
        this.jobs = jobs;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(Need.ADMINISTER, this::follow, "PUT /{index}/_ccr/follow")
                .add(Need.ADMINISTER, request -> pause(request, true), "POST /{index}/_ccr/pause_follow")
                .add(Need.ADMINISTER, request -> pause(request, false), "POST /{index}/_ccr/resume_follow")
                .add(Need.ADMINISTER, this::unfollow, "POST /{index}/_ccr/unfollow")
                .add(Need.MONITOR, this::info, "GET /{index}/_ccr/info")
                .add(Need.MONITOR, request -> stats(request, each -> each), "GET /{index}/_ccr/stats")
                .add(Need.MONITOR, request -> stats(request, each -> Map.of("follow_stats", each)), "GET /_ccr/stats");
    }

    private Handler.Work follow(Request request) {
        String name = request.variable("index");
        Options body = Options.body("follow", request.bodyObject());
        String remote = body.requiredString("remote_cluster");
        String leader = body.requiredString("leader_index");
        String stream = body.string("data_stream_name");
        Map<String, Object> settings = body.map("settings");
        body.acceptHints(TUNING);
        body.done();
        ActiveCopies copies = CommonParameters.activeCopies(request, 1);
        Deadline deadline = CommonParameters.changeDeadline(request);
        return () -> {
            followers.follow(name, remote, leader, stream, settings, deadline);
            boolean ready = catalog.awaitCreated(name, copies, deadline);
            return Response.of(object(
                    "follow_index_created",
                    true,
                    "follow_index_shards_acked",
                    ready,
                    "index_following_started",
                    ready));
        };
    }

    private Handler.Work pause(Request request, boolean paused) {
        Options body = Options.body("follow", request.bodyObject());
        body.acceptHints(TUNING);
        body.done();
        return changeEach(request, (collection, deadline) -> followers.setPaused(collection, paused, deadline));
    }

    private Handler.Work unfollow(Request request) {
        boolean force = request.flag("force", false);
        return changeEach(request, (collection, deadline) -> followers.promote(collection, force, deadline));
    }

    /** A pattern, an alias or a stream stands for the followers that it has, so that one call can promote a site. */
    private Handler.Work changeEach(Request request, BiPredicate<DocumentCollection, Deadline> change) {
        String expression = request.variable("index");
        Deadline deadline = CommonParameters.changeDeadline(request);
        return () -> {
            Collection<Followed> chosen = followersIn(expression);
            if (chosen.isEmpty()) {
                throw Errors.illegalArgument("[%s] names no follower index".formatted(expression));
            }
            return Acknowledged.of(!Futures.inParallel(chosen, each -> change.test(each.collection, deadline))
                    .contains(false));
        };
    }

    private record Followed(DocumentCollection collection, Follower follower) {}

    private List<Followed> followersIn(@Nullable String expression) {
        Topology topology = topologies.current();
        return resolver.collections(topology, expression, IndexOptions.EVERYTHING).stream()
                .flatMap(collection -> Stream.ofNullable(Follower.ENTRIES.named(topology, collection.id()))
                        .map(follower -> new Followed(collection, follower)))
                .toList();
    }

    private Handler.Work info(Request request) {
        String expression = request.variable("index");
        CommonParameters.changeDeadline(request);
        return () -> Response.of(Map.of(
                "follower_indices",
                followersIn(expression).stream()
                        .map(each -> {
                            Map<String, Object> shown = names(each);
                            shown.put("status", each.follower.paused() ? "paused" : "active");
                            return shown;
                        })
                        .toList()));
    }

    private static Map<String, Object> names(Followed each) {
        return new LinkedHashMap<>(object(
                "follower_index",
                each.collection.name(),
                "remote_cluster",
                each.follower.remote(),
                "leader_index",
                each.follower.leaderName()));
    }

    private Handler.Work stats(Request request, UnaryOperator<Map<String, Object>> wrapper) {
        String expression = request.optionalVariable("index");
        return () -> {
            List<Followed> active = followersIn(expression).stream()
                    .filter(each -> !each.follower.paused())
                    .toList();
            return Response.of(wrapper.apply(Map.of("indices", Futures.inParallel(active, this::statsOf))));
        };
    }

    /** The two sides have different shards, so the figures are those of the whole index. */
    private Map<String, Object> statsOf(Followed each) {
        Map<String, Object> shown = names(each);
        shown.putAll(object("index", each.collection.name(), "shards", List.of()));
        shown.putAll(jobs.status(each.collection.id())
                .map(status -> object(
                        "copying",
                        status.copying(),
                        "lag_millis",
                        status.lagMillis(),
                        "bytes_behind",
                        status.bytesBehind(),
                        "operations_written",
                        status.writes(),
                        "copies_started",
                        status.copies(),
                        "failure",
                        status.failure()))
                .orElse(Map.of("failure", "no node has taken it up yet")));
        return shown;
    }
}
