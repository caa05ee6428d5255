package io.cleave.node.routing;

import io.cleave.model.error.CleaveException;
import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Shard;
import io.cleave.node.cluster.Rerouting;
import io.cleave.node.cluster.Topologies;
import io.cleave.node.concurrent.Deadline;
import io.cleave.node.concurrent.Futures;
import io.cleave.node.document.Documents;
import io.cleave.node.document.Found;
import io.cleave.node.document.Write;
import io.cleave.node.document.WriteResult;
import io.cleave.node.format.Key;
import io.cleave.node.ledger.Ledger;
import io.cleave.node.ledger.WriteId;
import io.cleave.node.primary.Batch;
import io.cleave.node.transport.Transport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
    private final AutomaticIds automaticIds = new AutomaticIds();
    private final Sessions sessions = new Sessions();

    RoutedDocuments(Topologies topologies, Transport transport) {
        this.topologies = topologies;
        this.transport = transport;
    }

    @Override
    public List<WriteResult> write(String collectionId, List<Write> writes, Visibility visibility, Deadline deadline) {
        WriteId id = sessions.begin();
        Request request = new Request(id, writes, visibility, deadline.orEarlier(Deadline.after(LONGEST_PATIENCE)));
        try {
            Rerouting.attempt(
                    topologies, request.deadline, topology -> request.send(topology.collection(collectionId)));
        } catch (CleaveException failure) {
            request.record(request.pending, PrimaryEndpoints.failEach(request.pending, failure));
        } finally {
            sessions.end(id);
        }
        return Arrays.asList(request.results);
    }

    /** One call's writes. Ids are made before the first attempt, so that every attempt is the same request. */
    private final class Request {
        private final WriteId id;
        private final Visibility visibility;
        private final Deadline deadline;
        private final WriteResult[] results;
        private List<Batch.Item> pending;
        private boolean retry;

        Request(WriteId id, List<Write> writes, Visibility visibility, Deadline deadline) {
            this.id = id;
            this.visibility = visibility;
            this.deadline = deadline;
            this.results = new WriteResult[writes.size()];
            this.pending = new ArrayList<>(writes.size());
            for (Write write : writes) {
                Key key = Key.of(write.id() == null ? automaticIds.next() : write.id(), write.routing());
                pending.add(new Batch.Item(
                        pending.size(), key, write.id() == null, write.routing(), write.source(), write.condition()));
            }
        }

        /** Sends what is pending, and throws if some of it must be sent again. */
        boolean send(DocumentCollection collection) {
            Map<Integer, DocumentActions.ShardWrites> byShard = new HashMap<>();
            Map<String, List<DocumentActions.ShardWrites>> byNode = new HashMap<>();
            for (Batch.Item item : pending) {
                Shard shard = collection.ownerOf(item.key().hash());
                DocumentActions.ShardWrites writes = byShard.get(shard.id());
                if (writes == null) {
                    writes = new DocumentActions.ShardWrites(collection.coreOf(shard), new ArrayList<>());
                    byShard.put(shard.id(), writes);
                    byNode.computeIfAbsent(shard.primary(), _ -> new ArrayList<>())
                            .add(writes);
                }
                writes.items().add(item);
            }
            Futures.inParallel(byNode.entrySet(), node -> send(node.getKey(), node.getValue()));
            retry = true;
            pending = pending.stream().filter(item -> rerouting(item) != null).toList();
            CleaveException obstacle = pending.isEmpty() ? null : rerouting(pending.getFirst());
            if (obstacle != null) {
                throw obstacle;
            }
            return true;
        }

        private String send(String node, List<DocumentActions.ShardWrites> shards) {
            List<Batch.Item> items =
                    shards.stream().flatMap(shard -> shard.items().stream()).toList();
            Duration patience = deadline.remaining().plus(WORKING_TIME.dividedBy(10));
            try {
                var writes = new DocumentActions.Writes(id, retry, visibility, patience, shards);
                record(items, transport.call(node, DocumentActions.WRITE, writes, patience.plus(WORKING_TIME)));
            } catch (CleaveException failure) {
                record(items, PrimaryEndpoints.failEach(items, failure));
            }
            return node;
        }

        private void record(List<Batch.Item> items, List<WriteResult> answers) {
            for (int i = 0; i < items.size(); i++) {
                results[items.get(i).index()] = answers.get(i);
            }
        }

        private @Nullable CleaveException rerouting(Batch.Item item) {
            return results[item.index()] instanceof WriteResult.Failed failed
                            && failed.failure().code().callsForRerouting()
                    ? failed.failure()
                    : null;
        }
    }

    @Override
    public @Nullable Found get(String collectionId, String id, @Nullable String routing, Deadline deadline) {
        Key key = Key.of(id, routing);
        Optional<Found> found = Rerouting.attempt(topologies, deadline, topology -> {
            DocumentCollection collection = topology.collection(collectionId);
            Shard shard = collection.ownerOf(key.hash());
            var get = new DocumentActions.Get(collection.coreOf(shard), deadline.remaining(), key);
            return transport.call(
                    shard.primary(), DocumentActions.GET, get, get.patience().plus(WORKING_TIME));
        });
        return found.orElse(null);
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
