package io.cleave.node.coordination.search;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.search.run.Part;
import io.cleave.engine.support.concurrent.Futures;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.load.Effort;
import io.cleave.model.load.Tenant;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.load.LoadMeter;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.cluster.transport.Transport;
import io.cleave.node.coordination.names.Target;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Runs a phase on many nodes at once, with one request for each, and takes their answers as they come. */
@Component
final class Scatter {
    /** A node gives up by itself at the deadline, and this gives its answer the time to arrive. */
    static final Duration GRACE = Duration.ofSeconds(30);

    /** A caller who has set a timeout waits only this much longer for a node that has frozen. */
    private static final Duration TIMED_GRACE = Duration.ofSeconds(2);

    private final Transport transport;
    private final String localNode;
    private final Counter retries;
    private final LoadMeter load;
    private final NodeSpeeds speeds = new NodeSpeeds();

    /** Takes a node's answer, on the thread that runs the phase. */
    @FunctionalInterface
    interface Receiver<A> {
        void accept(String node, A answer);

        /** Takes an answer that came after the phase had failed, on any thread. It must not block. */
        default void discard(String node, A answer) {}
    }

    Scatter(Transport transport, Topologies topologies, LoadMeter load, MeterRegistry meters) {
        this.load = load;
        this.transport = transport;
        this.localNode = topologies.localNode();
        this.retries = meters.counter("cleave.search.retries");
    }

    Layout layout(Topology topology, List<Target> targets, Layout.Terms terms) {
        return new Layout(topology, targets, terms, localNode, speeds);
    }

    /**
     * Returns once every part has been answered for exactly once, or been left out by the layout. It gives the
     * microseconds that the nodes spent.
     *
     * @param layout where to find other copies when one fails; null if only these will do
     */
    <Q, A> long run(
            Phase<Q, A> phase,
            List<PlacedPart> parts,
            @Nullable Layout layout,
            SearchRun run,
            BiFunction<String, List<Part>, Phase.Ask<Q>> asks,
            Receiver<A> receiver) {
        Duration grace = run.timed() && run.partial() && layout != null ? TIMED_GRACE : GRACE;
        Round<Q, A> round = new Round<>(phase, run, grace, asks);
        try (var _ = run.cancellation().watch(round::stop)) {
            round.send(parts);
            boolean counted = !phase.countsAsSearch();
            long micros = 0;
            while (!round.pending.isEmpty()) {
                Call<A> call = round.nextDone();
                A answer = answerOf(call, layout);
                if (answer != null) {
                    long spent = Futures.await(call.reply).micros();
                    attribute(call, layout, new Effort(spent, 0, counted ? 0 : 1, 0));
                    micros += spent;
                    counted = true;
                    receiver.accept(call.node, answer);
                } else {
                    retries.increment();
                    round.send(requireNonNull(layout, "held readers are never refused")
                            .place(call.slots()));
                }
            }
            return micros;
        } catch (CleaveException failure) {
            // A run that will be tried again keeps its id, so only one that has failed for good may be stopped.
            if (!round.pending.isEmpty()
                    && !failure.code().callsForRerouting()
                    && failure.code() != ErrorCode.SEARCH_CONTEXT_MISSING
                    && failure.code() != ErrorCode.INDEX_NOT_FOUND) {
                round.stop();
            }
            for (Call<A> call : round.pending) {
                var _ = call.reply.thenAccept(reply -> {
                    if (reply.answer() != null) {
                        receiver.discard(call.node, reply.answer());
                    }
                });
            }
            throw failure;
        }
    }

    /** Only the coordinator knows a search's routing value, and counts each search once. */
    private void attribute(Call<?> call, @Nullable Layout layout, Effort effort) {
        load.attribute(MemoryAccount.current().user(), effort);
        Tenant tenant = layout == null
                ? null
                : layout.tenantOf(call.parts.getFirst().slots().getFirst().rank());
        if (tenant != null) {
            load.attribute(tenant.collectionId(), tenant.routing(), effort);
        }
    }

    /** Null if the call's shards must be placed again. The copies at fault are then ruled out. */
    private static <A> @Nullable A answerOf(Call<A> call, @Nullable Layout layout) {
        try {
            Phase.Reply<A> reply = Futures.await(call.reply);
            reply.refused().forEach(rank -> requireNonNull(layout).ruleOut(call.node, rank));
            if (layout != null) {
                layout.saw(call.parts, reply.versions());
            }
            return reply.answer();
        } catch (CleaveException failure) {
            if (layout == null || !(failure.code().callsForRerouting() || failure.code() == ErrorCode.INTERNAL)) {
                throw failure;
            }
            call.slots().forEach(slot -> layout.ruleOut(call.node, slot.rank()));
            if (!layout.canPlace(call.slots())) {
                throw failure;
            }
            return null;
        }
    }

    private record Call<A>(String node, List<Part> parts, CompletableFuture<Phase.Reply<A>> reply) {
        List<Part.Slot> slots() {
            return parts.stream().flatMap(part -> part.slots().stream()).toList();
        }
    }

    /** The calls of one phase. */
    private final class Round<Q, A> {
        private final Phase<Q, A> phase;
        private final SearchRun run;
        private final Duration grace;
        private final BiFunction<String, List<Part>, Phase.Ask<Q>> asks;
        private final List<Call<A>> pending = new ArrayList<>();
        private final Queue<String> asked = new ConcurrentLinkedQueue<>();

        Round(Phase<Q, A> phase, SearchRun run, Duration grace, BiFunction<String, List<Part>, Phase.Ask<Q>> asks) {
            this.phase = phase;
            this.run = run;
            this.grace = grace;
            this.asks = asks;
        }

        /** The local node comes last, and works on this thread while the others do. */
        void send(List<PlacedPart> parts) {
            Map<String, List<Part>> byNode = new HashMap<>();
            parts.forEach(placed -> byNode.computeIfAbsent(placed.node(), _ -> new ArrayList<>())
                    .add(placed.part()));
            // In this order, a cancellation is either seen here or sent to these nodes.
            asked.addAll(byNode.keySet());
            run.requireWanted();
            Duration timeout = run.deadline().remaining().plus(grace);
            List<Part> local = byNode.remove(localNode);
            byNode.forEach((node, its) -> {
                Runnable answered = speeds.asked(node);
                CompletableFuture<Phase.Reply<A>> reply =
                        transport.send(node, phase.action(), asks.apply(node, its), timeout);
                var _ = reply.whenComplete((_, _) -> answered.run());
                pending.add(new Call<>(node, its, reply));
            });
            if (local != null) {
                Runnable answered = speeds.asked(localNode);
                pending.addFirst(new Call<>(
                        localNode,
                        local,
                        CompletableFuture.supplyAsync(
                                () -> transport.call(localNode, phase.action(), asks.apply(localNode, local), timeout),
                                Runnable::run)));
                answered.run();
            }
        }

        void stop() {
            for (String node : Set.copyOf(asked)) {
                var _ = transport.send(node, Cancellations.CANCEL, run.id(), GRACE);
            }
        }

        Call<A> nextDone() {
            while (true) {
                for (int i = 0; i < pending.size(); i++) {
                    if (pending.size() == 1 || pending.get(i).reply.isDone()) {
                        return pending.remove(i);
                    }
                }
                CompletableFuture.anyOf(pending.stream().map(Call::reply).toArray(CompletableFuture<?>[]::new))
                        .exceptionally(failure -> failure)
                        .join();
            }
        }
    }
}
