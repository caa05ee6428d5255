package io.cleave.node.rest.status;

import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Json;
import io.cleave.model.topology.Node;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.names.Patterns;
import io.cleave.node.coordination.status.HotThreads;
import io.cleave.node.coordination.status.NodeStats;
import io.cleave.node.coordination.status.ThreadPool;
import io.cleave.node.rest.common.CommonParameters;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.springframework.stereotype.Component;

/** What monitoring tools read of each node. */
@Component
final class NodeStatsEndpoints implements Endpoints {
    private static final Table<Row> POOLS = new Table<Row>()
            .column("node_name,nn", "node name", Row::node)
            .column("name,n", "kind of work", row -> row.pool.name())
            .column("active,a", "at work now", row -> row.pool.active())
            .column("queue,q", "waiting for a turn", row -> row.pool.queue())
            .column("rejected,r", "requests answered with 429", row -> row.pool.rejected())
            .onRequest()
            .column("node_id,id", "node id, which is its name", Row::node)
            .column("size,sz,pool_size,psz,max,mx", "the most that can be at work at once", row -> row.pool.threads())
            .column("completed,c", "finished since the start", row -> row.pool.completed());
    private static final Duration LONGEST_INTERVAL = Duration.ofSeconds(30);
    private static final int MOST_SNAPSHOTS = 50;
    private final Topologies topologies;
    private final NodeStats stats;
    private final HotThreads hotThreads;

    private record Row(String node, ThreadPool pool) {}

    private enum Level {
        NODE
    }

    private enum Measure {
        CPU
    }

    NodeStatsEndpoints(Topologies topologies, NodeStats stats, HotThreads hotThreads) {
        this.topologies = topologies;
        this.stats = stats;
        this.hotThreads = hotThreads;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(
                        Need.MONITOR,
                        this::stats,
                        "GET /_nodes/stats",
                        "GET /_nodes/stats/{metrics}",
                        "GET /_nodes/stats/{metrics}/{parts}",
                        "GET /_nodes/{nodes}/stats",
                        "GET /_nodes/{nodes}/stats/{metrics}",
                        "GET /_nodes/{nodes}/stats/{metrics}/{parts}")
                .add(Need.MONITOR, this::hotThreads, "GET /_nodes/hot_threads", "GET /_nodes/{nodes}/hot_threads")
                .add(Need.MONITOR, this::threadPools, "GET /_cat/thread_pool", "GET /_cat/thread_pool/{name}");
    }

    private static List<String> names(List<Node> nodes) {
        return nodes.stream().map(Node::name).toList();
    }

    private Handler.Work stats(Request request) {
        List<Node> nodes = NodeEndpoints.selected(topologies, request.optionalVariable("nodes"));
        // The request names a section in the singular that the answer has in the plural.
        Patterns metrics = new Patterns(Patterns.of(request.optionalVariable("metrics")).parts().stream()
                .map(name -> name.equals("breaker") ? "breakers" : name)
                .toList());
        StatsEndpoint.requireKnown(metrics, stats.sectionNames());
        Patterns parts = Patterns.of(request.optionalVariable("parts"));
        request.choice("level", Level.NODE);
        CommonParameters.changeDeadline(request);
        return () -> {
            Map<String, Map<String, Object>> byNode = stats.of(
                    names(nodes),
                    stats.sectionNames().stream().filter(metrics::select).toList());
            nodes.forEach(node -> byNode.computeIfPresent(node.name(), (_, sections) -> {
                if (sections.get("indices") instanceof Map<?, ?> indices) {
                    StatsEndpoint.keep(Json.asObject(indices), parts);
                }
                Map<String, Object> shown = NodeEndpoints.identity(node);
                shown.putAll(sections);
                return shown;
            }));
            Map<String, Object> answer = NodeEndpoints.header(nodes.size(), byNode.size());
            answer.put("nodes", byNode);
            return Response.of(answer);
        };
    }

    private Handler.Work threadPools(Request request) {
        Patterns names = Patterns.of(request.optionalVariable("name"));
        return POOLS.serve(
                request,
                () -> stats.threadPools(names(NodeEndpoints.live(topologies.current()))).entrySet().stream()
                        .flatMap(node -> node.getValue().pools().stream().map(pool -> new Row(node.getKey(), pool)))
                        .filter(row -> names.select(row.pool.name()))
                        .toList());
    }

    private Handler.Work hotThreads(Request request) {
        List<Node> nodes = NodeEndpoints.selected(topologies, request.optionalVariable("nodes"));
        Duration interval = request.time("interval", Duration.ofMillis(500));
        HotThreads.Question question = new HotThreads.Question(
                request.integer("threads", 3),
                interval.toMillis(),
                request.integer("snapshots", 10),
                request.flag("ignore_idle_threads", true));
        if (question.threads() < 1
                || question.snapshots() < 1
                || question.snapshots() > MOST_SNAPSHOTS
                || !interval.isPositive()
                || interval.compareTo(LONGEST_INTERVAL) > 0) {
            throw Errors.illegalArgument(
                    "[threads] must be positive, [snapshots] from 1 to %d, and [interval] above 0 and at most %ds"
                            .formatted(MOST_SNAPSHOTS, LONGEST_INTERVAL.toSeconds()));
        }
        request.choice("type", Measure.CPU);
        CommonParameters.changeDeadline(request);
        return () -> {
            Instant start = Instant.now();
            Map<String, String> reports = hotThreads.of(names(nodes), question);
            return Response.text(nodes.stream()
                    .map(node ->
                            "::: {%s}{%s}\n   Hot threads at %s, interval=%dms, busiestThreads=%d, ignoreIdleThreads=%b:\n%s\n"
                                    .formatted(
                                            node.name(),
                                            NodeEndpoints.address(node, node.transportPort()),
                                            start,
                                            question.intervalMillis(),
                                            question.threads(),
                                            question.ignoreIdle(),
                                            reports.getOrDefault(node.name(), "\n   The node did not answer.\n")))
                    .collect(Collectors.joining()));
        };
    }
}
