package io.cleave.node.routing;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.CoreId;
import io.cleave.node.cluster.Topologies;
import io.cleave.node.concurrent.Deadline;
import io.cleave.node.concurrent.Futures;
import io.cleave.node.core.Cores;
import io.cleave.node.document.GetResult;
import io.cleave.node.document.WriteResult;
import io.cleave.node.format.Key;
import io.cleave.node.http.MemoryBudget;
import io.cleave.node.primary.Batch;
import io.cleave.node.primary.Primary;
import io.cleave.node.transport.Transport;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.springframework.stereotype.Component;

/** Serves coordinators from this node's primaries, all the shards of one request side by side. */
@Component
final class PrimaryEndpoints {
    private final Cores cores;
    private final MemoryBudget memory;
    private final Counter documents;
    private final Timer batches;

    PrimaryEndpoints(
            Transport transport, Topologies topologies, Cores cores, MemoryBudget memory, MeterRegistry meters) {
        documents = meters.counter("cleave.write.documents");
        batches = meters.timer("cleave.write");
        this.cores = cores;
        this.memory = memory;
        transport.serve(
                DocumentActions.WRITE,
                (writes, sender) -> sender.equals(topologies.localNode()) ? write(writes) : writeWithinBudget(writes));
        transport.serve(DocumentActions.GET, (gets, _) -> onEach(gets.shards(), shard -> get(shard, gets.patience())));
        transport.serve(
                DocumentActions.REFRESH,
                (refresh, _) -> !Futures.inParallel(refresh.cores(), core -> refresh(refresh, core))
                        .isEmpty());
    }

    /** Each coordinator bounds only its own requests, and all of them may send to this node. */
    private List<WriteResult> writeWithinBudget(DocumentActions.Writes writes) {
        try (MemoryBudget.Lease lease = memory.lease()) {
            try {
                lease.add(writes.bytes());
            } catch (CleaveException refusal) {
                // The first attempt may have been applied, so a retry is told to come again, and not that it failed.
                throw writes.retry() ? new CleaveException(ErrorCode.UNAVAILABLE_SHARDS, refusal.reason()) : refusal;
            }
            return write(writes);
        }
    }

    private List<WriteResult> write(DocumentActions.Writes writes) {
        return onEach(writes.shards(), shard -> write(writes, shard));
    }

    private static <I, R> List<R> onEach(List<ShardItems<I>> shards, Function<ShardItems<I>, List<R>> work) {
        return Futures.inParallel(shards, work).stream().flatMap(List::stream).toList();
    }

    private List<WriteResult> write(DocumentActions.Writes writes, ShardItems<Batch.Item> shard) {
        try {
            Batch batch = new Batch(writes.id(), writes.retry(), shard.items());
            long start = System.nanoTime();
            List<WriteResult> results =
                    cores.primary(shard.core()).write(batch, writes.visibility(), Deadline.after(writes.patience()));
            batches.record(System.nanoTime() - start, TimeUnit.NANOSECONDS);
            documents.increment(results.size());
            return results;
        } catch (CleaveException failure) {
            return shard.items().stream()
                    .<WriteResult>map(item -> new WriteResult.Failed(item.key().id(), failure))
                    .toList();
        }
    }

    private List<GetResult> get(ShardItems<Key> shard, Duration patience) {
        try {
            return cores.primary(shard.core()).get(shard.items(), Deadline.after(patience));
        } catch (CleaveException failure) {
            return Collections.nCopies(shard.items().size(), GetResult.failed(failure));
        }
    }

    private CoreId refresh(DocumentActions.Refresh refresh, CoreId core) {
        Primary primary = cores.primary(core);
        if (refresh.flush()) {
            primary.flush(refresh.maxSegments());
        } else {
            primary.refresh();
        }
        return core;
    }
}
