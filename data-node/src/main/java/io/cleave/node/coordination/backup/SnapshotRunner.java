package io.cleave.node.coordination.backup;

import io.cleave.engine.support.concurrent.Futures;
import io.cleave.engine.support.wire.Codec;
import io.cleave.model.error.CleaveException;
import io.cleave.model.lifecycle.Ageing;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Node;
import io.cleave.model.topology.SnapshotHold;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.cluster.transport.Action;
import io.cleave.node.cluster.transport.JsonCodec;
import io.cleave.node.cluster.transport.Transport;
import io.cleave.node.coordination.catalog.Catalog;
import io.cleave.node.coordination.catalog.Restoration;
import io.cleave.node.shard.repository.Contents;
import io.cleave.node.shard.repository.Repositories;
import io.cleave.node.shard.repository.Repository;
import io.cleave.node.shard.repository.RepositoryLock;
import io.cleave.node.shard.repository.Snapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.stereotype.Component;

/** Sees through the snapshots that this node was asked for. Each ends with a record, whatever stops it. */
@Component
public final class SnapshotRunner implements SmartLifecycle {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotRunner.class);

    /** Answers once the snapshot has ended, if this node was taking it. */
    private static final Action<String, Boolean> ABORT =
            new Action<>("backup/abort", JsonCodec.of(String.class), Codec.BOOLEAN);

    private static final Duration ABORTING_TIME = Duration.ofMinutes(1);
    private static final Duration POLL = Duration.ofSeconds(1);

    /** What a request asks for. {@code scope} picks the collections of a topology, or refuses. */
    public record Order(
            String name,
            Function<Topology, List<DocumentCollection>> scope,
            boolean globalState,
            Map<String, Object> metadata) {}

    private final Topologies topologies;
    private final Transport transport;
    private final Repositories repositories;
    private final ShardBackups shards;
    private final AbortedSnapshots aborted;
    private final SnapshotMeters meters;
    private final SnapshotHolds holds;
    private final Map<String, CompletableFuture<Snapshot>> running = new ConcurrentHashMap<>();
    private volatile boolean started;

    SnapshotRunner(
            Topologies topologies,
            Transport transport,
            Catalog catalog,
            Repositories repositories,
            ShardBackups shards,
            AbortedSnapshots aborted,
            SnapshotMeters meters) {
        this.topologies = topologies;
        this.transport = transport;
        this.repositories = repositories;
        this.shards = shards;
        this.aborted = aborted;
        this.meters = meters;
        this.holds = new SnapshotHolds(topologies, catalog, this::endIfCutShort);
        transport.serve(ABORT, (id, _) -> abortHere(id));
    }

    /** Returns once the snapshot is listed. */
    public CompletableFuture<Snapshot> begin(Repository repository, Order order) {
        String id = UUID.randomUUID().toString();
        CompletableFuture<Snapshot> outcome = new CompletableFuture<>();
        running.put(id, outcome);
        var _ = outcome.whenComplete((_, _) -> running.remove(id));
        try {
            List<DocumentCollection> collections = hold(repository, order, id);
            Snapshot begun = new Snapshot(
                    order.name,
                    id,
                    collections.stream().map(DocumentCollection::name).toList(),
                    collections.stream()
                            .flatMap(collection -> Ageing.stream(collection).stream())
                            .distinct()
                            .sorted()
                            .toList(),
                    collections.stream()
                            .mapToInt(collection -> collection.owners().size())
                            .sum(),
                    order.globalState,
                    order.metadata,
                    System.currentTimeMillis(),
                    0,
                    null);
            RepositoryLock lock = repository.beginSnapshot(begun);
            meters.begun();
            Thread.startVirtualThread(() -> run(repository, lock, begun, collections, outcome));
            return outcome;
        } catch (RuntimeException refusal) {
            holds.release(id);
            outcome.completeExceptionally(refusal);
            throw refusal;
        }
    }

    /** The order's collections as of one topology, all of which still existed once they were held. */
    private List<DocumentCollection> hold(Repository repository, Order order, String id) {
        while (true) {
            List<DocumentCollection> collections = order.scope.apply(topologies.current());
            List<String> ids = collections.stream().map(DocumentCollection::id).toList();
            holds.hold(new SnapshotHold(id, repository.name(), order.name, topologies.localNode(), ids));
            Topology held = topologies.current();
            if (held.collections().keySet().containsAll(ids)) {
                // A remap may have cut over before the hold.
                return ids.stream().map(held::collection).toList();
            }
        }
    }

    private void run(
            Repository repository,
            RepositoryLock lock,
            Snapshot begun,
            List<DocumentCollection> collections,
            CompletableFuture<Snapshot> outcome) {
        try {
            Contents contents = save(repository, begun, collections);
            Snapshot ended = begun.succeeded(contents);
            repository.commit(lock, ended, contents);
            unlock(repository, lock, ended);
            outcome.complete(ended);
        } catch (RuntimeException | Error fault) {
            CleaveException failure = CleaveException.of(fault);
            LOG.warn("The snapshot [{}:{}] has failed: {}", repository.name(), begun.name(), failure.reason());
            try {
                unlock(repository, lock, begun.failed(failure.reason(), Instant.now()));
            } finally {
                outcome.completeExceptionally(failure);
            }
        }
    }

    private Contents save(Repository repository, Snapshot begun, List<DocumentCollection> collections) {
        try {
            Map<String, Map<String, Object>> entries =
                    begun.globalState() ? Restoration.globalState(topologies.current()) : Map.of();
            Map<String, Contents.SavedCollection> saved = new TreeMap<>();
            for (DocumentCollection collection : collections) {
                if (!collection.isBeingMade() || awaitMade(collection.id(), begun.id())) {
                    saved.put(collection.name(), shards.save(repository, begun.id(), collection));
                }
            }
            aborted.check(begun.id());
            return new Contents(saved, entries);
        } finally {
            // Before the summary, so that whoever sees that it has ended can delete its collections.
            holds.release(begun.id());
        }
    }

    /** Waits for a restore or a creation. False if the collection was deleted before it had served. */
    private boolean awaitMade(String collectionId, String snapshotId) {
        for (Topology topology = topologies.current(); ; topology = topologies.await(topology.version() + 1, POLL)) {
            aborted.check(snapshotId);
            DocumentCollection collection = topology.collections().get(collectionId);
            if (collection == null || !collection.isBeingMade()) {
                return collection != null;
            }
            SnapshotScope.requireServing(topology, List.of(collection));
        }
    }

    /** A snapshot that fails is kept, with the reason, since its caller may not be waiting. */
    private void unlock(Repository repository, RepositoryLock lock, Snapshot ended) {
        meters.ended(repository.name(), ended);
        try {
            if (ended.failure() != null) {
                repository.recordFailure(ended);
            }
            lock.close();
        } catch (CleaveException failure) {
            LOG.warn("The lock of [{}:{}] is left to lapse: {}", repository.name(), ended.name(), failure.reason());
        } finally {
            lock.abandon();
        }
    }

    /** Stops the snapshot on every live node, and waits for that. It does nothing to one that another cluster takes. */
    public void abort(String snapshotId) {
        topologies.current().nodes().values().stream()
                .filter(Node::live)
                .map(node -> transport
                        .send(node.name(), ABORT, snapshotId, ABORTING_TIME)
                        .exceptionally(_ -> false))
                .toList()
                .forEach(Futures::await);
    }

    private boolean abortHere(String snapshotId) {
        aborted.add(snapshotId);
        CompletableFuture<Snapshot> outcome = running.get(snapshotId);
        return outcome != null && Futures.await(outcome.handle((_, _) -> true));
    }

    /** A node that has restarted need not wait for its own lock to lapse. */
    private void endIfCutShort(SnapshotHold hold) {
        if (running.containsKey(hold.snapshotId())) {
            return;
        }
        abort(hold.snapshotId());
        try {
            repositories.open(hold.repository()).endCutShort(hold.snapshotId()).ifPresent(failed -> {
                meters.begun();
                meters.ended(hold.repository(), failed);
            });
        } catch (CleaveException failure) {
            LOG.warn("The lock of {} is left to lapse: {}", hold.label(), failure.reason());
        }
    }

    @Override
    public void start() {
        started = true;
        holds.start();
    }

    @Override
    public void stop() {
        started = false;
        holds.stop();
    }

    @Override
    public boolean isRunning() {
        return started;
    }
}
