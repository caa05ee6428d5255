package io.cleave.node.search;

import io.cleave.model.error.CleaveException;
import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.node.cluster.Topologies;
import io.cleave.node.dsl.Options;
import io.cleave.node.hit.Hit;
import io.cleave.node.mapping.Mappings;
import io.cleave.node.query.QueryContext;
import io.cleave.node.segment.Budget;
import io.cleave.node.segment.Statistics;
import io.cleave.node.segment.View;
import io.cleave.node.segment.Views;
import io.cleave.node.serving.Readers;
import io.cleave.node.transport.Action;
import io.cleave.node.transport.Transport;
import io.cleave.node.wire.Codec;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.search.FuzzyTermsEnum;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.util.automaton.TooComplexToDeterminizeException;
import org.springframework.stereotype.Component;

/** Serves the phases of searches on this node's cores. */
@Component
final class NodeSearches {
    static final Phase<Task, Statistics> STATISTICS = new Phase<>("search/statistics", Task.CODEC, Statistics.CODEC);
    static final Phase<Task, PartAnswer> QUERY = new Phase<>("search/query", Task.CODEC, PartAnswer.CODEC);
    static final Phase<Task, List<Hit>> FETCH = new Phase<>("search/fetch", Task.CODEC, Hit.CODEC.list());
    /** Its request is the time to hold for, and it answers with each hold's id. */
    static final Phase<Long, String> HOLD = new Phase<>("search/hold", Codec.NUMBER, Codec.STRING);
    /** Takes the ids of holds, and answers how many were still there. */
    static final Action<List<String>, Long> RELEASE = new Action<>("search/release", Codec.STRING.list(), Codec.NUMBER);

    private final Topologies topologies;
    private final Readers readers;
    private final Mappings mappings;
    private final Holds holds;
    private final Views views = new Views();
    private final AtomicLong memory = new AtomicLong(Runtime.getRuntime().maxMemory() / 4);

    NodeSearches(
            Transport transport,
            Topologies topologies,
            Readers readers,
            Mappings mappings,
            Holds holds,
            MeterRegistry meters) {
        this.topologies = topologies;
        this.readers = readers;
        this.mappings = mappings;
        this.holds = holds;
        Gauge.builder("cleave.search.memory.available.bytes", memory::get).register(meters);
        serve(
                transport,
                STATISTICS,
                (ask, part, view, budget) -> search(ask, part, view, budget).statistics());
        serve(
                transport,
                QUERY,
                (ask, part, view, budget) -> search(ask, part, view, budget)
                        .query(() -> part.hold() == null ? holds.linger(view, ask.holdMillis()) : part.hold()));
        serve(
                transport,
                FETCH,
                (ask, part, view, budget) -> search(ask, part, view, budget).fetch());
        serve(transport, HOLD, (ask, _, view, _) -> holds.open(view, ask.request()));
        transport.serve(RELEASE, (ids, _) ->
                (long) ids.stream().filter(holds::release).toList().size());
    }

    @FunctionalInterface
    private interface Step<Q, A> {
        A run(Phase.Ask<Q> ask, Part part, View view, Budget budget) throws IOException;
    }

    private PartSearch search(Phase.Ask<Task> ask, Part part, View view, Budget budget) {
        DocumentCollection collection = topologies.current().collection(part.collectionId());
        return new PartSearch(
                ask.request(),
                part,
                view,
                new QueryContext(
                        mappings.of(collection),
                        collection.name(),
                        ask.request().now()),
                budget);
    }

    private <Q, A> void serve(Transport transport, Phase<Q, A> phase, Step<Q, A> step) {
        transport.serve(phase.action(), (ask, _) -> {
            List<View> open = new ArrayList<>();
            List<Integer> refused = new ArrayList<>();
            List<A> answers = new ArrayList<>();
            try (Budget budget = new Budget(memory)) {
                for (Part part : ask.parts()) {
                    open.add(part.hold() == null ? newest(part, refused) : holds.use(part.hold(), ask.holdMillis()));
                }
                for (int i = 0; i < open.size() && refused.isEmpty(); i++) {
                    answers.add(step.run(ask, ask.parts().get(i), open.get(i), budget));
                }
                return new Phase.Reply<>(answers, refused);
            } catch (IndexSearcher.TooManyClauses _) {
                throw QueryContext.tooManyClauses();
            } catch (FuzzyTermsEnum.FuzzyTermsException | TooComplexToDeterminizeException failure) {
                throw Options.illegal("the query is too complex: %.200s".formatted(failure.getMessage()));
            } finally {
                open.forEach(View::release);
            }
        });
    }

    private View newest(Part part, List<Integer> refused) throws IOException {
        List<DirectoryReader> acquired = new ArrayList<>(part.slots().size());
        try {
            for (Part.Slot slot : part.slots()) {
                try {
                    acquired.add(readers.acquire(new CoreId(part.collectionId(), slot.shard())));
                } catch (CleaveException failure) {
                    if (!failure.code().callsForRerouting()) {
                        throw failure;
                    }
                    refused.add(slot.rank());
                }
            }
            return views.of(acquired);
        } catch (IOException | RuntimeException failure) {
            View.release(acquired);
            throw failure;
        }
    }
}
