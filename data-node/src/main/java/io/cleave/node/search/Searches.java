package io.cleave.node.search;

import static java.util.Objects.requireNonNull;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.Topology;
import io.cleave.node.aggregation.Aggregations;
import io.cleave.node.cluster.Rerouting;
import io.cleave.node.cluster.Topologies;
import io.cleave.node.concurrent.Deadline;
import io.cleave.node.concurrent.Futures;
import io.cleave.node.hit.Hit;
import io.cleave.node.mapping.Mapping;
import io.cleave.node.mapping.Mappings;
import io.cleave.node.names.Target;
import io.cleave.node.segment.Statistics;
import io.cleave.node.transport.Transport;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Coordinates searches. Each is complete, or it fails. */
@Component
public final class Searches {
    /** How long readers are kept for a fetch at first. A search that is too slow for that asks for more. */
    private static final Duration LINGER = Duration.ofSeconds(3);
    /** A node gives up by itself at the timeout, and this gives its refusal the time to arrive. */
    private static final Duration GRACE = Duration.ofSeconds(30);

    private final Topologies topologies;
    private final Transport transport;
    private final Mappings mappings;
    private final Scatter scatter;
    private final Timer searches;
    private final Counter secondTrips;

    Searches(Topologies topologies, Transport transport, Mappings mappings, Scatter scatter, MeterRegistry meters) {
        this.topologies = topologies;
        this.transport = transport;
        this.mappings = mappings;
        this.scatter = scatter;
        searches = meters.timer("cleave.search");
        secondTrips = meters.counter("cleave.search.remote.fetches");
    }

    /**
     * Searches the newest state.
     *
     * @param targets is asked again for each topology that the search starts under
     * @param sharedStatistics whether to score with the term statistics of all shards together
     */
    public SearchResult search(
            Function<Topology, List<Target>> targets,
            Preference preference,
            SearchRequest request,
            boolean sharedStatistics) {
        long start = System.nanoTime();
        long now = System.currentTimeMillis();
        return Rerouting.attempt(topologies, patience(request.timeout()), topology -> {
            List<Target> resolved = targets.apply(topology);
            Layout layout = scatter.layout(topology, resolved, preference);
            List<Placed> parts = layout.place(layout.slots());
            Task task = task(request, now, parts, layout, sharedStatistics);
            long linger = LINGER.plusNanos(2 * (System.nanoTime() - start)).toMillis();
            try {
                return run(
                        task,
                        resolved.stream()
                                .map(target -> mappings.of(target.collection()))
                                .toList(),
                        parts,
                        layout,
                        linger);
            } catch (CleaveException failure) {
                throw failure.code() == ErrorCode.SEARCH_CONTEXT_MISSING
                        ? new CleaveException(
                                ErrorCode.UNAVAILABLE_SHARDS, "a node had closed its readers before the fetch")
                        : failure;
            }
        });
    }

    private static Deadline patience(Duration timeout) {
        return Deadline.after(Rerouting.PATIENCE).orEarlier(Deadline.after(timeout));
    }

    Task task(SearchRequest request, long now, List<Placed> parts, @Nullable Layout layout, boolean sharedStatistics) {
        Task task = new Task(request, now, null, List.of(), true);
        if (!sharedStatistics) {
            return task;
        }
        Statistics sum = Statistics.empty();
        scatter.run(
                NodeSearches.STATISTICS,
                parts,
                layout,
                request.timeout().plus(GRACE),
                (_, its) -> new Phase.Ask<>(its, 0, task),
                (_, more) -> sum.add(more));
        return new Task(request, now, sum, List.of(), true);
    }

    /** Searches held readers, and holds them for this much longer. */
    SearchResult searchHeld(Task task, List<Placed> parts, long holdMillis) {
        Topology topology = topologies.current();
        try {
            return run(
                    task,
                    parts.stream()
                            .map(placed -> placed.part().collectionId())
                            .distinct()
                            .map(id -> mappings.of(topology.collection(id)))
                            .toList(),
                    parts,
                    null,
                    holdMillis);
        } catch (CleaveException failure) {
            throw failure.code() == ErrorCode.SEARCH_CONTEXT_MISSING
                    ? new CleaveException(
                            failure.code(), failure.reason() + ": it has expired, or its node has restarted")
                    : failure;
        }
    }

    private SearchResult run(
            Task task, List<Mapping> covered, List<Placed> parts, @Nullable Layout layout, long holdMillis) {
        long start = System.nanoTime();
        SearchRequest request = task.request();
        covered.forEach(request::checkWindow);
        Aggregations aggregations =
                Aggregations.parse(task.hits().isEmpty() ? request.aggregations() : null, covered, task.now());
        SearchResult result = new SearchResult(request, aggregations.isEmpty() ? null : aggregations.newResults());
        // The local node can wait to hear which of its hits have won, for asking it again costs no trip.
        scatter.run(
                NodeSearches.QUERY,
                parts,
                layout,
                request.timeout().plus(GRACE),
                (node, its) ->
                        new Phase.Ask<>(its, holdMillis, task.with(task.hits(), !node.equals(topologies.localNode()))),
                result::add);
        fetchRest(task, result);
        searches.record(System.nanoTime() - start, TimeUnit.NANOSECONDS);
        return result;
    }

    private void fetchRest(Task task, SearchResult result) {
        List<Hit> page = result.page();
        Map<Long, Integer> positions = new HashMap<>();
        Map<Integer, List<Hit>> byRank = new HashMap<>();
        for (int i = 0; i < page.size(); i++) {
            Hit hit = page.get(i);
            if (hit.json() == null) {
                positions.put(hit.place(), i);
                byRank.computeIfAbsent(hit.rank(), _ -> new ArrayList<>()).add(hit);
            }
        }
        List<Placed> holders = result.held().stream()
                .filter(placed -> placed.part().slots().stream().anyMatch(slot -> byRank.containsKey(slot.rank())))
                .toList();
        scatter.run(
                NodeSearches.FETCH,
                holders,
                null,
                task.request().timeout().plus(GRACE),
                (node, its) -> {
                    if (!node.equals(topologies.localNode())) {
                        secondTrips.increment();
                    }
                    List<Hit> wanted = new ArrayList<>();
                    its.forEach(part ->
                            part.slots().forEach(slot -> wanted.addAll(byRank.getOrDefault(slot.rank(), List.of()))));
                    return new Phase.Ask<>(its, 0, task.with(wanted, false));
                },
                (_, fetched) -> fetched.forEach(hit -> page.set(requireNonNull(positions.get(hit.place())), hit)));
    }

    /** Holds the newest readers of one layout. */
    List<Placed> hold(Function<Topology, List<Target>> targets, Preference preference, long millis) {
        return Rerouting.attempt(topologies, Deadline.after(Rerouting.PATIENCE), topology -> {
            Layout layout = scatter.layout(topology, targets.apply(topology), preference);
            List<Placed> held = new ArrayList<>();
            try {
                scatter.run(
                        NodeSearches.HOLD,
                        layout.place(layout.slots()),
                        layout,
                        GRACE,
                        (_, its) -> new Phase.Ask<>(its, 0, millis),
                        (placed, id) ->
                                held.add(new Placed(placed.node(), placed.part().heldAs(id))));
                return held;
            } catch (CleaveException failure) {
                release(held);
                throw failure;
            }
        });
    }

    /** Ends holds, and returns how many were still there. Those on a node that does not answer run out by themselves. */
    long release(List<Placed> held) {
        Map<String, List<String>> byNode = held.stream()
                .collect(Collectors.groupingBy(
                        Placed::node,
                        Collectors.mapping(
                                placed -> requireNonNull(placed.part().hold()), Collectors.toList())));
        return byNode.entrySet().stream()
                .map(node -> transport
                        .send(node.getKey(), NodeSearches.RELEASE, node.getValue(), GRACE)
                        .exceptionally(_ -> 0L))
                .toList()
                .stream()
                .mapToLong(Futures::await)
                .sum();
    }
}
