package io.cleave.node.coordination.search;

import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.search.hit.Hit;
import io.cleave.engine.search.run.Findings;
import io.cleave.engine.search.run.Part;
import io.cleave.engine.search.run.PartSearch;
import io.cleave.engine.search.run.PartTask;
import io.cleave.engine.search.run.Reduction;
import io.cleave.engine.search.run.SearchRequest;
import io.cleave.engine.search.run.SearchSummary;
import io.cleave.engine.search.run.TimeRanges;
import io.cleave.engine.search.segment.FieldRanges;
import io.cleave.engine.search.segment.Statistics;
import io.cleave.engine.search.segment.TermFacts;
import io.cleave.engine.search.segment.TimeLimit;
import io.cleave.engine.search.segment.View;
import io.cleave.engine.search.segment.Views;
import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.concurrent.Futures;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.engine.support.wire.Codec;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.load.Effort;
import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.load.LoadMeter;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.cluster.transport.Action;
import io.cleave.node.cluster.transport.Transport;
import io.cleave.node.coordination.status.Work;
import io.cleave.node.coordination.status.WorkCounters;
import io.cleave.node.shard.serving.Readers;
import io.cleave.node.storage.index.Mappings;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.util.IOFunction;
import org.springframework.stereotype.Component;

/** Serves the phases of searches on this node's cores. */
@Component
final class NodeSearches {
    static final Phase<PartTask, Map<String, Statistics>> STATISTICS =
            new Phase<>("search/statistics", PartTask.CODEC, PartTask.STATISTICS);
    static final Phase<PartTask, Findings> QUERY =
            new Phase<>("search/query", PartTask.CODEC, Findings.CODEC).counted();
    static final Phase<PartTask, List<Hit>> FETCH = new Phase<>("search/fetch", PartTask.CODEC, Hit.CODEC.list());

    /** Its request is the time to hold for, and it answers with the parts as they are held. */
    static final Phase<Long, List<Part>> HOLD = new Phase<>("search/hold", Codec.NUMBER, Part.CODEC.list());

    /** Takes the ids of holds, and answers how many were still there. */
    static final Action<List<String>, Long> RELEASE =
            Action.unmetered("search/release", Codec.STRING.list(), Codec.NUMBER);

    private final Topologies topologies;
    private final Readers readers;
    private final Mappings mappings;
    private final HeldViews holds;
    private final Cancellations cancellations;
    private final Views views = new Views();
    private final FieldRanges fieldRanges = new FieldRanges();
    private final LoadMeter load;
    private final SearchTurns turns;
    private final Slicing slicing = new Slicing();

    private final AtomicInteger running = new AtomicInteger();

    /**
     * A part and its readers, which stay open until the node has answered.
     *
     * @param whole all cores of the part that was asked for, of which this may be a piece
     */
    private record Open(Part part, View view, List<DirectoryReader> whole, String name, Mapping mapping) {}

    @FunctionalInterface
    private interface Step<Q, A> {
        A run(Phase.Ask<Q> ask, List<Open> parts, TimeLimit timeLimit) throws IOException;
    }

    NodeSearches(
            Transport transport,
            Topologies topologies,
            Readers readers,
            Mappings mappings,
            HeldViews holds,
            Cancellations cancellations,
            WorkCounters counters,
            LoadMeter load,
            SearchTurns turns,
            MeterRegistry meters) {
        this.turns = turns;
        this.load = load;
        this.topologies = topologies;
        this.readers = readers;
        this.mappings = mappings;
        this.holds = holds;
        this.cancellations = cancellations;

        Gauge.builder("cleave.search.running", running::get).register(meters);
        serve(transport, STATISTICS, _ -> TimeRanges.NONE, this::statistics);
        serve(transport, QUERY, TimeRanges::of, (ask, parts, timeLimit) -> {
            long start = System.nanoTime();
            Findings found = query(ask, parts, timeLimit);
            count(counters, parts, System.nanoTime() - start);
            return found;
        });
        serve(transport, FETCH, _ -> TimeRanges.NONE, this::fetch);
        serve(transport, HOLD, _ -> TimeRanges.NONE, (ask, parts, _) -> hold(parts, ask.request()));
        transport.serve(RELEASE, (ids, _) ->
                (long) ids.stream().filter(holds::release).toList().size());
    }

    private <Q, A> void serve(Transport transport, Phase<Q, A> phase, Function<Q, TimeRanges> ranges, Step<Q, A> step) {

        transport.serve(phase.action(), (ask, _) -> {
            Deadline deadline = Deadline.after(Duration.ofNanos(ask.nanosLeft()));
            List<Open> parts = new ArrayList<>();
            running.incrementAndGet();
            try (AcquiredReaders newest = new AcquiredReaders(readers, ask.parts())) {
                List<Integer> refused = newest.acquire();
                if (!refused.isEmpty()) {
                    return new Phase.Reply<>(null, refused, List.of(), 0);
                }
                open(ask, newest, ranges.apply(ask.request()), parts);
                return inTurn(
                        ask,
                        deadline,
                        phase.countsAsSearch(),
                        newest.versions(),
                        timeLimit -> step.run(ask, parts, timeLimit));
            } catch (IOException | RuntimeException failure) {
                if (!(failure instanceof CleaveException known) || known.code() == ErrorCode.INTERNAL) {
                    ask.parts()
                            .forEach(part -> part.slots()
                                    .forEach(slot -> readers.suspect(new CoreId(part.collectionId(), slot.shard()))));
                }
                throw failure;
            } finally {
                running.decrementAndGet();
                slicing.ended();
                for (Open open : parts) {
                    if (open.part.hold() != null) {
                        open.view.release();
                    }
                }
            }
        });
    }

    private <A> Phase.Reply<A> inTurn(
            Phase.Ask<?> ask,
            Deadline deadline,
            boolean counts,
            List<CoreVersion> versions,
            IOFunction<TimeLimit, A> work)
            throws IOException {
        BooleanSupplier isWanted = () -> {
            cancellations.requireWanted(ask.run());
            return !deadline.hasPassed();
        };
        try (SearchTurns.Turn turn = turns.take(MemoryAccount.current().user(), isWanted)) {
            A answer = work.apply(new TimeLimit(deadline, () -> {
                cancellations.requireWanted(ask.run());
                turn.checkpoint();
            }));
            long micros = turn.nanos() / 1000;
            meter(ask.parts(), micros, counts);
            return new Phase.Reply<>(answer, List.of(), versions, micros);
        }
    }

    /** A node searches its cores as one, so they share the time equally. */
    private void meter(List<Part> parts, long micros, boolean counts) {
        int cores = 0;
        for (Part part : parts) {
            cores += part.slots().size();
        }
        Effort each = new Effort(micros / Math.max(1, cores), 0, counts ? 1 : 0, 0);
        for (Part part : parts) {
            part.slots().forEach(slot -> load.add(new CoreId(part.collectionId(), slot.shard()), each));
        }
    }

    /** Opens each part, without the shards that cannot match. */
    private void open(Phase.Ask<?> ask, AcquiredReaders newest, TimeRanges ranges, List<Open> opened)
            throws IOException {
        Topology topology = topologies.current();
        for (Part part : ask.parts()) {
            DocumentCollection collection = topology.collection(part.collectionId());
            Mapping mapping = mappings.of(collection, part.slots().getFirst().shard());
            if (part.hold() != null) {
                View held = holds.use(part.hold(), ask.holdMillis());
                opened.add(new Open(part, held, held.cores(), collection.name(), mapping));
                continue;
            }
            List<Part.Slot> slots = new ArrayList<>();
            List<DirectoryReader> whole = new ArrayList<>();
            List<DirectoryReader> cores = new ArrayList<>();
            for (Part.Slot slot : part.slots()) {
                DirectoryReader core = newest.next();
                whole.add(core);
                if (ranges.mayMatch(mapping, core, fieldRanges)) {
                    slots.add(slot);
                    cores.add(core);
                }
            }
            int start = 0;
            for (int end : View.runsOf(cores)) {
                opened.add(new Open(
                        new Part(part.collectionId(), part.filters(), slots.subList(start, end), null),
                        views.of(cores.subList(start, end)),
                        whole,
                        collection.name(),
                        mapping));
                start = end;
            }
        }
    }

    /** Cores are searched together, so they share the time evenly. */
    private static void count(WorkCounters counters, List<Open> parts, long nanos) {
        for (Open open : parts) {
            List<Part.Slot> slots = open.part.slots();
            slots.forEach(slot -> counters.add(
                    new CoreId(open.part.collectionId(), slot.shard()),
                    Work.Kind.SEARCH,
                    1,
                    nanos / parts.size() / slots.size()));
        }
    }

    private List<Part> hold(List<Open> parts, long millis) {
        Iterator<String> ids =
                holds.open(parts.stream().map(Open::view).toList(), millis).iterator();
        return parts.stream().map(open -> open.part.heldAs(ids.next())).toList();
    }

    /** Only what a part has found stays charged once its search has ended. */
    private <A> A search(
            PartTask task,
            Open open,
            List<DirectoryReader> scored,
            TimeLimit timeLimit,
            IOFunction<PartSearch, A> step,
            ToLongFunction<A> bytes)
            throws IOException {
        A found = MemoryAccount.temporarily(() -> PartSearch.run(
                task,
                open.part,
                open.view,
                new TermFacts(scored, task.statisticsOf(open.part.collectionId())),
                task.contextFor(open.mapping, open.name),
                timeLimit,
                step));
        MemoryAccount.current().charge(bytes.applyAsLong(found));
        return found;
    }

    private Map<String, Statistics> statistics(Phase.Ask<PartTask> ask, List<Open> parts, TimeLimit timeLimit)
            throws IOException {
        Map<String, Statistics> sums = new HashMap<>();
        for (Open open : parts) {
            sums.computeIfAbsent(open.part.collectionId(), _ -> Statistics.empty())
                    .add(search(
                            ask.request(),
                            open,
                            open.view.cores(),
                            timeLimit,
                            PartSearch::statistics,
                            found -> 256L * found.terms().size()));
        }
        return sums;
    }

    private List<Hit> fetch(Phase.Ask<PartTask> ask, List<Open> parts, TimeLimit timeLimit) throws IOException {
        List<Hit> fetched = new ArrayList<>();
        for (Open open : parts) {
            fetched.addAll(search(ask.request(), open, open.whole, timeLimit, PartSearch::fetch, Hit::bytes));
        }
        return fetched;
    }

    private Findings query(Phase.Ask<PartTask> ask, List<Open> parts, TimeLimit timeLimit) throws IOException {
        int skipped = 0;
        double keptShare = 0;
        for (Part part : ask.parts()) {
            skipped += part.slots().size();
        }
        for (Open open : parts) {
            skipped -= open.part.slots().size();
            keptShare += open.part.share();
        }
        // With shards skipped, those that are left may hold the whole page.
        double scale = skipped > 0 ? 1 / keptShare : 1;
        List<Open> pieces =
                parts.size() == 1 ? slice(parts.getFirst(), ask.request().request()) : parts;
        Function<Open, Findings> each = open -> pieces.size() == 1 || timeLimit.permitsMore()
                ? query(ask, open, scale, timeLimit)
                : Findings.none(new SearchSummary(open.part.slots().size(), 0, 0, 0, true));
        Findings found = pieces.size() == 1
                ? each.apply(pieces.getFirst())
                : reduce(
                        ask,
                        pieces,
                        parts.size() == 1
                                ? Futures.inParallel(pieces, each).stream()
                                : pieces.stream().map(each));
        return skipped == 0 && !timeLimit.isOverrun()
                ? found
                : found.counting(new SearchSummary(skipped, skipped, 0, 0, timeLimit.isOverrun()));
    }

    private List<Open> slice(Open whole, SearchRequest request) throws IOException {
        int count = whole.part.hold() == null ? slicing.slices(whole.view, running.get()) : 1;
        // A slice that is held for a fetch would have only its own statistics.
        if (count == 1 || request.scoresWhileFetching()) {
            return List.of(whole);
        }
        List<Part.Slot> slots = whole.part.slots();
        List<Open> slices = new ArrayList<>(count);
        for (int slice = 0; slice < count; slice++) {
            int from = slots.size() * slice / count;
            int to = slots.size() * (slice + 1) / count;
            slices.add(new Open(
                    new Part(whole.part.collectionId(), whole.part.filters(), slots.subList(from, to), null),
                    views.of(whole.view.cores().subList(from, to)),
                    whole.whole,
                    whole.name,
                    whole.mapping));
        }
        return slices;
    }

    private Findings query(Phase.Ask<PartTask> ask, Open open, double scale, TimeLimit timeLimit) {
        Part part = open.part;
        try {
            return search(
                    ask.request(),
                    open,
                    open.whole,
                    timeLimit,
                    search -> search.query(
                            Math.min(1, part.share() * scale),
                            () -> part.hold() != null ? part : part.heldAs(holds.linger(open.view, ask.holdMillis()))),
                    Findings::bytes);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static Findings reduce(Phase.Ask<PartTask> ask, List<Open> parts, Stream<Findings> findings) {
        if (parts.isEmpty()) {
            return Findings.none(SearchSummary.NONE);
        }
        PartTask task = ask.request();
        Reduction reduction = new Reduction(
                task.request(),
                task.aggregations(parts.stream().map(Open::mapping).toList()),
                ask.batchSize());
        List<Part> held = new ArrayList<>();
        findings.forEachOrdered(found -> {
            MemoryAccount.current().release(found.bytes());
            reduction.add(found);
            held.addAll(found.held());
        });
        Set<Integer> unfetched = reduction.hits().stream()
                .filter(hit -> hit.json() == null)
                .map(Hit::rank)
                .collect(Collectors.toSet());
        held.removeIf(part -> part.slots().stream().noneMatch(slot -> unfetched.contains(slot.rank())));
        return reduction.finish(held);
    }
}
