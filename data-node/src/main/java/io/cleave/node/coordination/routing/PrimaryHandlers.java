package io.cleave.node.coordination.routing;

import io.cleave.engine.schema.format.Key;
import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.concurrent.Futures;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.model.error.CleaveException;
import io.cleave.model.topology.CoreId;
import io.cleave.node.cluster.transport.Transport;
import io.cleave.node.coordination.status.Work;
import io.cleave.node.coordination.status.WorkCounters;
import io.cleave.node.shard.core.Cores;
import io.cleave.node.shard.primary.Batch;
import io.cleave.node.shard.primary.Primary;
import io.cleave.node.storage.document.GetResult;
import io.cleave.node.storage.document.WriteResult;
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
final class PrimaryHandlers {
    /** The log's entry, the same as it is read back, and the message to a replica. */
    private static final int COPIES = 3;

    private final Cores cores;
    private final WorkCounters counters;

    private final Counter documents;
    private final Timer batches;

    PrimaryHandlers(Transport transport, Cores cores, WorkCounters counters, MeterRegistry meters) {
        this.counters = counters;
        documents = meters.counter("cleave.write.documents");
        batches = meters.timer("cleave.write");
        this.cores = cores;

        transport.serve(DocumentActions.WRITE, (writes, _) -> write(writes));
        transport.serve(DocumentActions.GET, (gets, _) -> onEach(gets.shards(), shard -> get(shard, gets.patience())));
        transport.serve(
                DocumentActions.REFRESH,
                (refresh, _) -> !Futures.inParallel(refresh.cores(), core -> refresh(refresh, core))
                        .isEmpty());
    }

    /** Charged as a whole and in advance: once Lucene has a write, nothing may keep it from the log. */
    private List<WriteResult> write(DocumentActions.Writes writes) {
        try (MemoryAccount copies = MemoryAccount.current().step()) {
            copies.charge((long) COPIES * writes.bytes());
            return MemoryAccount.UNMETERED.run(
                    () -> onEach(writes.shards(), shard -> write(writes, copies.user(), shard)));
        }
    }

    private static <I, R> List<R> onEach(List<ShardItems<I>> shards, Function<ShardItems<I>, List<R>> work) {
        return Futures.inParallel(shards, work).stream().flatMap(List::stream).toList();
    }

    private List<WriteResult> write(DocumentActions.Writes writes, String user, ShardItems<Batch.Item> shard) {
        try {
            Batch batch = new Batch(writes.id(), writes.history(), user, shard.items());
            long start = System.nanoTime();
            List<WriteResult> results =
                    cores.primary(shard.core()).write(batch, writes.visibility(), Deadline.after(writes.patience()));
            long nanos = System.nanoTime() - start;
            batches.record(nanos, TimeUnit.NANOSECONDS);
            counters.add(shard.core(), Work.Kind.WRITE, results.size(), nanos);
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
            long start = System.nanoTime();
            List<GetResult> results = cores.primary(shard.core()).get(shard.items(), Deadline.after(patience));
            counters.add(shard.core(), Work.Kind.GET, results.size(), System.nanoTime() - start);
            return results;
        } catch (CleaveException failure) {
            return Collections.nCopies(shard.items().size(), GetResult.failed(failure));
        }
    }

    private CoreId refresh(DocumentActions.Refresh refresh, CoreId core) {
        Primary primary = cores.primary(core);
        long start = System.nanoTime();
        if (refresh.flush()) {
            primary.flush(refresh.maxSegments());
        } else {
            primary.refresh();
        }
        counters.add(core, refresh.flush() ? Work.Kind.FLUSH : Work.Kind.REFRESH, 1, System.nanoTime() - start);
        return core;
    }
}
