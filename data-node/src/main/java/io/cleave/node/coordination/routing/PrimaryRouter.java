package io.cleave.node.coordination.routing;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.schema.format.Key;
import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.concurrent.Futures;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Shard;
import io.cleave.node.cluster.topology.Rerouting;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.shard.primary.Batch;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Takes items to the primaries of their keys, in one request to each node. An item that meets a cut-over or a failover is
 * routed afresh, and one that fails does so alone.
 */
final class PrimaryRouter<I, R> {
    /** What differs between writes and gets. */
    interface Call<I, R> {
        Key keyOf(I item);

        /** Returns a result for each item, shard after shard. */
        List<R> send(String node, List<ShardItems<I>> shards, Batch.History history);

        R failed(I item, CleaveException failure);

        @Nullable
        CleaveException failureOf(R result);
    }

    private final List<I> items;
    private final Call<I, R> call;
    private final List<R> results;
    private List<Integer> pending;
    private Batch.History history = Batch.History.FIRST_ATTEMPT;

    private PrimaryRouter(List<I> items, Call<I, R> call) {
        this.items = items;
        this.call = call;
        results = new ArrayList<>(Collections.nCopies(items.size(), null));
        pending = IntStream.range(0, items.size()).boxed().toList();
    }

    /** Returns a result for each item. */
    static <I, R> List<R> run(
            Topologies topologies, String collectionId, List<I> items, Call<I, R> call, Deadline deadline) {
        PrimaryRouter<I, R> primaryRouter = new PrimaryRouter<>(items, call);
        try {
            Rerouting.attempt(topologies, deadline, topology -> primaryRouter.send(topology.collection(collectionId)));
        } catch (CleaveException failure) {
            primaryRouter.fail(primaryRouter.pending, failure);
        }
        return primaryRouter.results;
    }

    /** Sends what is pending, and throws if some of it must be sent again. */
    private boolean send(DocumentCollection collection) {
        Map<Integer, ShardItems<Integer>> byShard = new HashMap<>();
        Map<String, List<ShardItems<Integer>>> byNode = new HashMap<>();
        for (Integer position : pending) {
            Key key = call.keyOf(items.get(position));
            Shard shard = collection.ownerOf(key.hash(), key.id());
            ShardItems<Integer> positions = byShard.get(shard.id());
            if (positions == null) {
                positions = new ShardItems<>(collection.coreOf(shard), new ArrayList<>());
                byShard.put(shard.id(), positions);
                byNode.computeIfAbsent(shard.primary(), _ -> new ArrayList<>()).add(positions);
            }
            positions.items().add(position);
        }
        Futures.inParallel(byNode.entrySet(), node -> send(node.getKey(), node.getValue()));

        pending =
                pending.stream().filter(position -> obstacle(position) != null).toList();
        CleaveException obstacle = pending.isEmpty() ? null : obstacle(pending.getFirst());
        if (obstacle != null) {
            boolean lost = history == Batch.History.LOST_A_NODE
                    || pending.stream()
                            .anyMatch(position ->
                                    requireNonNull(obstacle(position)).code() == ErrorCode.NODE_DISCONNECTED);
            history = lost ? Batch.History.LOST_A_NODE : Batch.History.REROUTED;
            throw obstacle;
        }
        return true;
    }

    private String send(String node, List<ShardItems<Integer>> positionsByShard) {
        List<Integer> positions = new ArrayList<>();
        List<ShardItems<I>> shards = new ArrayList<>();
        for (ShardItems<Integer> shard : positionsByShard) {
            positions.addAll(shard.items());
            shards.add(new ShardItems<>(
                    shard.core(), shard.items().stream().map(items::get).toList()));
        }
        try {
            Iterator<R> answers = call.send(node, shards, history).iterator();
            positions.forEach(position -> results.set(position, answers.next()));
        } catch (CleaveException failure) {
            fail(positions, failure);
        }
        return node;
    }

    private void fail(List<Integer> positions, CleaveException failure) {
        positions.forEach(position -> results.set(position, call.failed(items.get(position), failure)));
    }

    private @Nullable CleaveException obstacle(int position) {
        CleaveException failure = call.failureOf(results.get(position));
        return failure != null && failure.code().callsForRerouting() ? failure : null;
    }
}
