package io.cleave.node.search;

import static java.util.Objects.requireNonNull;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.Topologies;
import io.cleave.node.concurrent.Futures;
import io.cleave.node.names.Target;
import io.cleave.node.transport.Transport;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Runs a phase on many nodes at once, with one request for each, and takes their answers as they come. */
@Component
final class Scatter {
    private final Transport transport;
    private final String localNode;
    private final Counter retries;
    private final Map<String, AtomicInteger> inFlight = new ConcurrentHashMap<>();

    Scatter(Transport transport, Topologies topologies, MeterRegistry meters) {
        this.transport = transport;
        this.localNode = topologies.localNode();
        this.retries = meters.counter("cleave.search.retries");
    }

    Layout layout(Topology topology, List<Target> targets, Preference preference) {
        return new Layout(
                topology, targets, preference, localNode, node -> load(node).get());
    }

    private AtomicInteger load(String node) {
        return inFlight.computeIfAbsent(node, _ -> new AtomicInteger());
    }

    /**
     * Returns once every part has been answered for, exactly once. The receiver runs on the calling thread.
     *
     * @param layout where to find other copies when one fails; null if only these will do
     */
    <Q, A> void run(
            Phase<Q, A> phase,
            List<Placed> parts,
            @Nullable Layout layout,
            Duration timeout,
            BiFunction<String, List<Part>, Phase.Ask<Q>> asks,
            BiConsumer<Placed, A> receiver) {
        List<Call<A>> pending = new ArrayList<>();
        send(phase, parts, timeout, asks, pending);
        while (!pending.isEmpty()) {
            Call<A> call = nextDone(pending);
            List<Part.Slot> slots =
                    call.parts.stream().flatMap(part -> part.slots().stream()).toList();
            Phase.Reply<A> reply;
            try {
                reply = Futures.await(call.reply);
            } catch (CleaveException failure) {
                if (layout == null || !(failure.code().callsForRerouting() || failure.code() == ErrorCode.INTERNAL)) {
                    throw failure;
                }
                slots.forEach(slot -> layout.ruleOut(call.node, slot.rank()));
                if (!layout.canPlace(slots)) {
                    throw failure;
                }
                reply = new Phase.Reply<>(List.of(), List.of());
            }
            if (reply.answers().isEmpty()) {
                Layout copies = requireNonNull(layout, "held readers are never refused");
                reply.refused().forEach(rank -> copies.ruleOut(call.node, rank));
                retries.increment();
                send(phase, copies.place(slots), timeout, asks, pending);
            }
            for (int i = 0; i < reply.answers().size(); i++) {
                receiver.accept(
                        new Placed(call.node, call.parts.get(i)),
                        reply.answers().get(i));
            }
        }
    }

    private record Call<A>(String node, List<Part> parts, CompletableFuture<Phase.Reply<A>> reply) {}

    /** The local node comes last, and works on this thread while the others do. */
    private <Q, A> void send(
            Phase<Q, A> phase,
            List<Placed> parts,
            Duration timeout,
            BiFunction<String, List<Part>, Phase.Ask<Q>> asks,
            List<Call<A>> pending) {
        Map<String, List<Part>> byNode = new HashMap<>();
        parts.forEach(placed ->
                byNode.computeIfAbsent(placed.node(), _ -> new ArrayList<>()).add(placed.part()));
        List<Part> local = byNode.remove(localNode);
        byNode.forEach((node, its) -> {
            AtomicInteger load = load(node);
            CompletableFuture<Phase.Reply<A>> reply =
                    transport.send(node, phase.action(), asks.apply(node, its), timeout);
            load.incrementAndGet();
            var _ = reply.whenComplete((_, _) -> load.decrementAndGet());
            pending.add(new Call<>(node, its, reply));
        });
        if (local != null) {
            pending.addFirst(new Call<>(
                    localNode,
                    local,
                    CompletableFuture.supplyAsync(
                            () -> transport.call(localNode, phase.action(), asks.apply(localNode, local), timeout),
                            Runnable::run)));
        }
    }

    private static <A> Call<A> nextDone(List<Call<A>> pending) {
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
