package io.cleave.node.coordination.search;

import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.search.aggregation.tree.Aggregations;
import io.cleave.engine.search.hit.Hit;
import io.cleave.engine.search.run.PageFetch;
import io.cleave.engine.search.run.PartTask;
import io.cleave.engine.search.run.Reduction;
import io.cleave.engine.search.run.SearchRequest;
import io.cleave.engine.search.run.SearchResult;
import io.cleave.engine.search.run.SearchSummary;
import io.cleave.engine.search.run.ShardFailure;
import io.cleave.engine.search.segment.Statistics;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.access.Caller;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Takes one placed search through its phases: the query, and then a fetch of the winners that came without sources. */
@Component
final class Gather {
    /** Less aggregation state than this is merged and written sooner than a turn is handed over. */
    private static final int STATE_WORTH_A_TURN = 16 << 10;

    private final Topologies topologies;
    private final String localNode;
    private final SearchTurns turns;
    private final CostlyAggregations costly;
    private final Scatter scatter;
    private final Timer searches;
    private final Counter secondTrips;
    private final Counter timeouts;
    private final SlowLog slowLog;

    Gather(Topologies topologies, Scatter scatter, SearchTurns turns, CostlyAggregations costly, MeterRegistry meters) {
        this.costly = costly;
        this.turns = turns;
        this.topologies = topologies;
        this.localNode = topologies.localNode();
        this.scatter = scatter;
        searches = meters.timer("cleave.search");
        secondTrips = meters.counter("cleave.search.remote.fetches");
        timeouts = meters.counter("cleave.search.timeouts");
        slowLog = new SlowLog(topologies, meters);
    }

    /** By collection id. */
    Map<String, Statistics> statistics(PartTask task, SearchRun run, List<PlacedPart> parts, @Nullable Layout layout) {
        Map<String, Statistics> sums = new HashMap<>();
        scatter.run(
                NodeSearches.STATISTICS,
                parts,
                layout,
                run,
                (_, its) -> Phase.Ask.of(run, 0, its, task),
                (_, found) -> found.forEach((id, more) ->
                        sums.computeIfAbsent(id, _ -> Statistics.empty()).add(more)));
        return sums;
    }

    SearchResult search(
            PartTask task,
            SearchRun run,
            List<Mapping> covered,
            List<PlacedPart> parts,
            @Nullable Layout layout,
            long holdMillis) {
        long start = System.nanoTime();
        SearchRequest request = task.request();
        covered.forEach(mapping -> request.checkWindow(mapping, layout == null));
        request.order().requireComparable(covered);
        Caller caller = Caller.current();
        if (caller.isConfined() && request.explains()) {
            caller.requireUnfiltered("[explain]");
        }
        if (caller.isConfined() && request.extras().profile()) {
            caller.requireUnfiltered("[profile]");
        }
        if (caller.isConfined() && Aggregations.listsUnmatchedTerms(request.aggregations())) {
            caller.requireUnfiltered("a [min_doc_count] of 0");
        }
        Reduction reduction = new Reduction(request, task.aggregations(covered), run.batchSize());
        List<PlacedPart> held = new ArrayList<>();
        // The local node can wait to hear which of its hits have won, for asking it again costs no trip.
        LongSupplier query = () -> scatter.run(
                NodeSearches.QUERY,
                parts,
                layout,
                run,
                (node, its) -> Phase.Ask.of(run, holdMillis, its, task.with(task.hits(), !node.equals(localNode))),
                (node, found) -> {
                    runnerFor(found.aggregations().length, run).execute(() -> reduction.add(found.from(node)));
                    found.held().forEach(part -> held.add(new PlacedPart(node, part)));
                });
        if (request.aggregations() == null) {
            var _ = query.getAsLong();
        } else {
            costly.run(MemoryAccount.current().user(), sideBySide(parts), run::hasTime, query);
        }
        List<ShardFailure> failures = layout == null ? List.of() : layout.leftOut();
        if (!failures.isEmpty() && run.deadline().hasPassed()) {
            reduction.noteTimeout();
        }
        if (caller.isConfined()) {
            // Whether a shard was skipped tells when the documents outside the filter were dated.
            reduction.hideSkips();
        }
        judge(reduction.tally(), run, failures);
        if (reduction.tally().parts() == 0 && !covered.isEmpty()) {
            // No shard has read the query, and a faulty one must be refused all the same.
            var _ = task.contextFor(covered.getFirst(), "").build(request.query());
        }
        SearchResult result = new SearchResult(request, reduction, failures)
                .finishingWhile(run::hasTime)
                .renderingOn(runnerFor(reduction.mergedBytes(), run));
        fetchRest(task, run, new PageFetch(result), held);
        long took = System.nanoTime() - start;
        searches.record(took, TimeUnit.NANOSECONDS);
        slowLog.note(took, request, parts);
        return result;
    }

    private int sideBySide(List<PlacedPart> parts) {
        long asked = parts.stream().map(PlacedPart::node).distinct().count();
        return (int) Math.max(1, topologies.current().nodes().size() / Math.max(1, asked));
    }

    /** Runs on the calling thread. Merging and writing buckets can take longer than collecting them, so users take turns at that too. */
    private Executor runnerFor(long stateBytes, SearchRun run) {
        return stateBytes < STATE_WORTH_A_TURN
                ? Runnable::run
                : step -> turns.finish(MemoryAccount.current().user(), run::hasTime, step);
    }

    private void judge(SearchSummary tally, SearchRun run, List<ShardFailure> failures) {
        if (tally.shards() == 0 && !failures.isEmpty()) {
            throw new CleaveException(
                    ErrorCode.SEARCH_PHASE_EXECUTION,
                    "all shards failed",
                    failures.getFirst().cause());
        }
        if (tally.timedOut()) {
            timeouts.increment();
            if (!run.partial()) {
                throw new CleaveException(
                        ErrorCode.SEARCH_TIMEOUT, "Time exceeded: the search did not finish, and may not be partial");
            }
        }
    }

    private void fetchRest(PartTask task, SearchRun run, PageFetch fetch, List<PlacedPart> held) {
        if (!fetch.isNeeded()) {
            return;
        }
        held.removeIf(placed -> fetch.wantedFrom(placed.part()).isEmpty());
        scatter.run(
                NodeSearches.FETCH,
                held,
                null,
                run,
                (node, its) -> {
                    if (!node.equals(localNode)) {
                        secondTrips.increment();
                    }
                    List<Hit> wanted = new ArrayList<>();
                    its.forEach(part -> wanted.addAll(fetch.wantedFrom(part)));
                    return Phase.Ask.of(run, 0, its, task.with(wanted, false));
                },
                (_, fetched) -> fetch.accept(fetched));
    }
}
