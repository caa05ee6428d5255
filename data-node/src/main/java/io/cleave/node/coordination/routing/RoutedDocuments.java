package io.cleave.node.coordination.routing;

import io.cleave.engine.schema.format.AutomaticIds;
import io.cleave.engine.schema.format.Key;
import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.concurrent.Futures;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.node.cluster.topology.Rerouting;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.cluster.transport.Transport;
import io.cleave.node.shard.primary.Batch;
import io.cleave.node.storage.document.GetResult;
import io.cleave.node.storage.document.Visibility;
import io.cleave.node.storage.document.Write;
import io.cleave.node.storage.document.WriteResult;
import io.cleave.node.storage.ledger.Ledger;
import io.cleave.node.storage.ledger.WriteId;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** The coordinator's side of {@link Documents}: one request to each node that leads a shard concerned. */
@Component
final class RoutedDocuments implements Documents {
    /** A retry must come while shards still know the first attempt. */
    private static final Duration LONGEST_PATIENCE = Ledger.RECEIPT_LIFE.dividedBy(2);
    /** A deadline bounds the wait for shards. The work itself gets this much longer. */
    private static final Duration WORKING_TIME = Duration.ofSeconds(30);

    private static final Duration MERGING_TIME = Duration.ofHours(12);

    private final Topologies topologies;
    private final Transport transport;
    private final AutomaticIds automaticIds;
    private final Sessions sessions = new Sessions();

    RoutedDocuments(Topologies topologies, Transport transport, AutomaticIds automaticIds) {
        this.automaticIds = automaticIds;
        this.topologies = topologies;
        this.transport = transport;
    }

    /** Ids are made before the first attempt, so that every attempt is the same request. */
    @Override
    public List<WriteResult> write(String collectionId, List<Write> writes, Visibility visibility, Deadline deadline) {
        List<Batch.Item> items = new ArrayList<>(writes.size());
        for (Write write : writes) {
            Key key = Key.of(write.id() == null ? automaticIds.next() : write.id(), write.routing());
            items.add(new Batch.Item(
                    items.size(), key, write.id() == null, write.routing(), write.source(), write.condition()));
        }
        Deadline last = deadline.orEarlier(Deadline.after(LONGEST_PATIENCE));
        WriteId id = sessions.begin();
        try {
            return PrimaryRouter.run(
                    topologies, collectionId, items, new Writing(transport, id, visibility, last), last);
        } finally {
            sessions.end(id);
        }
    }

    private record Writing(Transport transport, WriteId id, Visibility visibility, Deadline deadline)
            implements PrimaryRouter.Call<Batch.Item, WriteResult> {
        @Override
        public Key keyOf(Batch.Item item) {
            return item.key();
        }

        @Override
        public List<WriteResult> send(String node, List<ShardItems<Batch.Item>> shards, Batch.History history) {
            Duration patience = deadline.remaining().plus(WORKING_TIME.dividedBy(10));
            var writes = new DocumentActions.Writes(id, history, visibility, patience, shards);
            try {
                return transport.call(node, DocumentActions.WRITE, writes, patience.plus(WORKING_TIME));
            } catch (CleaveException failure) {
                // An earlier attempt may have been applied, so a retry must come again, and cannot be told that it
                // failed.
                throw history != Batch.History.FIRST_ATTEMPT && MemoryAccount.isRefusal(failure)
                        ? new CleaveException(ErrorCode.UNAVAILABLE_SHARDS, failure.reason())
                        : failure;
            }
        }

        @Override
        public WriteResult failed(Batch.Item item, CleaveException failure) {
            return new WriteResult.Failed(item.key().id(), failure);
        }

        @Override
        public @Nullable CleaveException failureOf(WriteResult result) {
            return result instanceof WriteResult.Failed failed ? failed.failure() : null;
        }
    }

    @Override
    public List<GetResult> get(String collectionId, List<Key> keys, Deadline deadline) {
        return PrimaryRouter.run(topologies, collectionId, keys, new Getting(transport, deadline), deadline);
    }

    private record Getting(Transport transport, Deadline deadline) implements PrimaryRouter.Call<Key, GetResult> {
        @Override
        public Key keyOf(Key key) {
            return key;
        }

        @Override
        public List<GetResult> send(String node, List<ShardItems<Key>> shards, Batch.History history) {
            var gets = new DocumentActions.Gets(deadline.remaining(), shards);
            return transport.call(
                    node, DocumentActions.GET, gets, gets.patience().plus(WORKING_TIME));
        }

        @Override
        public GetResult failed(Key key, CleaveException failure) {
            return GetResult.failed(failure);
        }

        @Override
        public @Nullable CleaveException failureOf(GetResult result) {
            return result.failure();
        }
    }

    @Override
    public void refresh(String collectionId, Deadline deadline) {
        refresh(collectionId, false, 0, deadline);
    }

    @Override
    public void flush(String collectionId, Deadline deadline) {
        refresh(collectionId, true, 0, deadline);
    }

    @Override
    public void forceMerge(String collectionId, int maxSegments, Deadline deadline) {
        refresh(collectionId, true, maxSegments, deadline);
    }

    private void refresh(String collectionId, boolean flush, int maxSegments, Deadline deadline) {
        Rerouting.attempt(topologies, deadline, topology -> {
            DocumentCollection collection = topology.collection(collectionId);
            Map<String, List<CoreId>> byNode = new HashMap<>();
            collection
                    .owners()
                    .forEach(shard -> byNode.computeIfAbsent(shard.primary(), _ -> new ArrayList<>())
                            .add(collection.coreOf(shard)));
            Duration timeout = deadline.remaining().plus(maxSegments > 0 ? MERGING_TIME : WORKING_TIME);
            return Futures.inParallel(
                    byNode.entrySet(),
                    node -> transport.call(
                            node.getKey(),
                            DocumentActions.REFRESH,
                            new DocumentActions.Refresh(node.getValue(), flush, maxSegments),
                            timeout));
        });
    }
}
