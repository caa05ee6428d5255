package io.cleave.node.routing;

import io.cleave.model.error.CleaveException;
import io.cleave.model.topology.CoreId;
import io.cleave.node.concurrent.Deadline;
import io.cleave.node.concurrent.Futures;
import io.cleave.node.core.Cores;
import io.cleave.node.document.WriteResult;
import io.cleave.node.primary.Batch;
import io.cleave.node.primary.Primary;
import io.cleave.node.transport.Transport;
import java.util.List;
import org.springframework.stereotype.Component;

/** Serves coordinators from this node's primaries, all the shards of one request side by side. */
@Component
final class PrimaryEndpoints {
    private final Cores cores;

    PrimaryEndpoints(Transport transport, Cores cores) {
        this.cores = cores;
        transport.serve(
                DocumentActions.WRITE,
                (writes, _) -> Futures.inParallel(writes.shards(), shard -> write(writes, shard)).stream()
                        .flatMap(List::stream)
                        .toList());
        transport.serve(
                DocumentActions.GET,
                (get, _) -> cores.primary(get.core()).get(get.key(), Deadline.after(get.patience())));
        transport.serve(
                DocumentActions.REFRESH,
                (refresh, _) -> !Futures.inParallel(refresh.cores(), core -> refresh(refresh, core))
                        .isEmpty());
    }

    private List<WriteResult> write(DocumentActions.Writes writes, DocumentActions.ShardWrites shard) {
        try {
            Batch batch = new Batch(writes.id(), writes.retry(), shard.items());
            return cores.primary(shard.core()).write(batch, writes.visibility(), Deadline.after(writes.patience()));
        } catch (CleaveException failure) {
            return failEach(shard.items(), failure);
        }
    }

    static List<WriteResult> failEach(List<Batch.Item> items, CleaveException failure) {
        return items.stream()
                .<WriteResult>map(item -> new WriteResult.Failed(item.key().id(), failure))
                .toList();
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
