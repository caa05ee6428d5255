package io.cleave.control.store;

import io.cleave.control.state.ClusterState;
import io.cleave.control.state.Commit;
import io.cleave.control.store.StateRow.Kind;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Levels;
import io.cleave.model.topology.Node;
import io.cleave.model.topology.Topology;
import io.cleave.model.topology.TopologyChange;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;
import tools.jackson.databind.json.JsonMapper;

/** Reads and writes the state, for the holder of the lease alone. A write is on the disk when its call returns. */
@Component
public final class Store {
    private static final int BODIES_KEPT = 32;
    /** Changes can hold whole mappings, and a new leader needs only the last. */
    private static final long MOST_BYTES_READ = 1 << 20;

    private static final int WRITES_PER_COMPACTION = 16;
    private static final JsonMapper JSON = JsonMapper.shared();

    /**
     * What a new leader starts from.
     *
     * @param changes the latest changes, oldest first, the last of which made the state's topology
     */
    public record Takeover(long epoch, ClusterState state, List<TopologyChange> changes) {}

    /** The control plane that holds the lease, or held it until a moment ago. */
    public record Holder(long epoch, String address) {}

    private final Database database;
    private final Folder folder;
    private final TransactionTemplate transactions;
    private final LeaseRows lease;
    private final StateRows state;
    private final JournalRows journal;
    /** Of the epoch that this process took last. */
    private long commits;

    Store(
            Database database,
            Folder folder,
            TransactionTemplate transactions,
            LeaseRows lease,
            StateRows state,
            JournalRows journal) {
        this.database = database;
        this.folder = folder;
        this.transactions = transactions;
        this.lease = lease;
        this.state = state;
        this.journal = journal;
    }

    /** Takes the lease for the control plane at this address and reads the state, unless another holds the lease. */
    public Optional<Takeover> takeOver(String address) {
        return database.whenMigrated(() -> transactions.execute(_ -> {
            if (lease.take(folder.id(), address, database.isEmbedded()) == 0) {
                return Optional.empty();
            }
            commits = 0;
            lease.found(UUID.randomUUID().toString());
            return Optional.of(read(lease.findById(LeaseRow.ID).orElseThrow()));
        }));
    }

    /** Empty if the lease is free, or this control plane's. */
    public Optional<Holder> otherHolder() {
        return lease.findById(LeaseRow.ID)
                .filter(row -> !row.holder.isEmpty() && !row.holder.equals(folder.id()))
                .map(row -> new Holder(row.epoch, row.address));
    }

    /** Keeps the lease, or throws. An embedded file has no rival, and is spared the write. */
    public void renew(long epoch) {
        if (!database.isEmbedded()) {
            transactions.executeWithoutResult(_ -> fence(epoch, 0));
        }
    }

    /** Lets a standby take over without waiting. */
    public void release(long epoch) {
        transactions.executeWithoutResult(_ -> lease.release(epoch));
    }

    /** If this throws, the commit may or may not have happened: only a new takeover tells. */
    public void write(long epoch, Commit commit) {
        write(epoch, commit, Set.of());
    }

    /** Also stores the ids of the requests that the commit carries out. */
    public void write(long epoch, Commit commit, Set<String> requestIds) {
        write(epoch, commit, requestIds, () -> {});
    }

    /** Whether a version after this one carried out the request. */
    public boolean hasCarriedOut(String requestId, long version) {
        return journal.countCarryingOut(requestId, version) > 0;
    }

    /**
     * Puts a topology in the place of the stored one, and makes a commit that follows from it.
     *
     * @param hashes of the topology and its known ancestors, by version
     */
    public void adopt(long epoch, Topology topology, Map<Long, String> hashes, Commit commit) {
        write(epoch, commit, Set.of(), () -> {
            lease.adopt(topology.clusterId());
            journal.clear();
            hashes.forEach((version, hash) -> journal.append(version, hash, null));
            state.removeTopology();
            put(
                    topology.nodes().values(),
                    topology.collections().values(),
                    topology.deletedCollectionIds(),
                    topology.entries());
        });
    }

    private void write(long epoch, Commit commit, Set<String> requestIds, Runnable first) {
        if (commits % WRITES_PER_COMPACTION == WRITES_PER_COMPACTION - 1) {
            database.compact();
        }
        transactions.executeWithoutResult(_ -> {
            fence(epoch, 1);
            first.run();
            if (commit.change() != null) {
                write(commit.change());
                if (!requestIds.isEmpty()) {
                    journal.noteRequests(commit.change().version(), String.join(" ", requestIds));
                }
            }
            for (String id : commit.forgottenOperationIds()) {
                state.remove(Kind.OPERATION.name(), id);
                state.remove(Kind.TASK.name(), id);
            }
            commit.operations().forEach(operation -> put(Kind.OPERATION, operation.id(), "", operation));
            commit.tasks().forEach(task -> put(Kind.TASK, task.operationId(), task.collectionId(), task));
        });
        commits++;
    }

    /** The hash that a version after the first had. */
    public Optional<String> hashOf(long version) {
        return journal.findById(version).map(row -> row.hash);
    }

    private void fence(long epoch, int adding) {
        if (lease.renew(epoch, commits, adding) == 0) {
            throw new CleaveException(
                    ErrorCode.CONTROL_PLANE_UNAVAILABLE,
                    "another control plane has taken the lease, or the database was restored");
        }
    }

    private void write(TopologyChange change) {
        journal.append(change.version(), change.hash(), JSON.writeValueAsString(change));
        journal.trim(change.version() - BODIES_KEPT);
        change.removedNodes().forEach(name -> state.remove(Kind.NODE.name(), name));
        change.removedEntries().forEach(key -> state.remove(Kind.ENTRY.name(), key));
        change.deletedCollectionIds().forEach(id -> state.remove(Kind.COLLECTION.name(), id));
        put(change.nodes(), change.collections(), change.deletedCollectionIds(), change.entries());
    }

    private void put(
            Collection<Node> nodes,
            Collection<DocumentCollection> collections,
            Collection<String> deletedCollectionIds,
            Map<String, Map<String, Object>> entries) {
        nodes.forEach(node -> put(Kind.NODE, node.name(), "", node));
        collections.forEach(collection -> put(Kind.COLLECTION, collection.id(), "", collection));
        deletedCollectionIds.forEach(id -> put(Kind.DELETED_COLLECTION, id, "", id));
        entries.forEach((key, value) -> put(Kind.ENTRY, key, "", value));
    }

    private void put(Kind kind, String name, String part, Object value) {
        state.put(kind.name(), name, part, JSON.writeValueAsString(value));
    }

    private Takeover read(LeaseRow held) {
        List<TopologyChange> changes = journal.newest(BODIES_KEPT, MOST_BYTES_READ).reversed().stream()
                .flatMap(row -> Stream.ofNullable(row.body))
                .map(body -> JSON.readValue(body, TopologyChange.class))
                .toList();
        StateReader reader = new StateReader(state.findAll());
        Topology topology = changes.isEmpty()
                ? Topology.founding(held.clusterId)
                : reader.topology(held.clusterId, changes.getLast());
        Levels.OWN.requireLevelOf(topology, "this control plane");
        return new Takeover(held.epoch, ClusterState.of(topology, reader.operations()), changes);
    }
}
