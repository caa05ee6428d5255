package io.cleave.node.shard.primary;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.model.control.CoreReport.Proposal;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.Shard;
import io.cleave.node.cluster.concurrent.Job;
import io.cleave.node.shard.role.RoleContext;
import io.cleave.node.storage.folder.CoreFolder;
import io.cleave.node.storage.folder.Epochs;
import io.cleave.node.storage.folder.Journal;
import io.cleave.node.storage.log.Log;
import java.io.IOException;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Which copies a write waits for, and so which position is committed.
 *
 * <p>The required copies always include every copy that is, or may yet become, in sync. A copy is required before the
 * primary asks to admit it, and stays so until the topology shows that it is out and that no earlier request can land.
 */
final class Replicas {
    private final RoleContext roleContext;
    private final ReplicationSource replicationSource;
    private final CoreFolder folder;
    private final Log log;
    private final Map<String, ReplicaLink> links = new ConcurrentHashMap<>();
    private final Job reviewing;

    private volatile Set<String> required;
    private volatile Set<String> inSync;
    private volatile long committed = -1;
    private volatile @Nullable Proposal proposal;

    Replicas(RoleContext roleContext, ReplicationSource replicationSource, CoreFolder folder) {
        this.roleContext = roleContext;
        this.replicationSource = replicationSource;
        this.folder = folder;
        this.log = replicationSource.journal().log();
        this.reviewing = roleContext.job("replicas", this::reconsider);
        Shard shard = ownShard();
        this.inSync = shard.inSync();
        this.required = mayBeInSync(shard);
    }

    Set<String> required() {
        return required;
    }

    boolean requires(String node) {
        return required.contains(node);
    }

    Collection<ReplicaLink> links() {
        return links.values();
    }

    @Nullable
    ReplicaLink link(String node) {
        return links.get(node);
    }

    long committed() {
        return committed;
    }

    @Nullable
    Proposal proposal() {
        return proposal;
    }

    /** Refuses a write that a copy has no room for. Going on without that copy would lose redundancy unseen. */
    void requireRoom() {
        if (!roleContext.node().disk().hasRoom()) {
            throw diskFull(roleContext.localNode());
        }
        for (ReplicaLink link : links()) {
            if (inSync.contains(link.node()) && !link.hasRoom()) {
                throw diskFull(link.node());
            }
        }
    }

    private CleaveException diskFull(String node) {
        return new CleaveException(
                ErrorCode.DISK_FULL,
                "the disk of %s, which holds a copy of [%s], is full; writes go on once space is freed or the copy is moved"
                        .formatted(node, roleContext.collection().name()));
    }

    /** Sends the log up to here to the replicas, fsyncs it meanwhile, and waits until it is committed. */
    void commit(long position, Deadline deadline) throws IOException {
        if (committed < position) {
            links().forEach(ReplicaLink::sendLog);
            log.sync(position);
            advance();
        }
        if (!roleContext.await(() -> committed >= position, deadline)) {
            throw roleContext.unavailable("is waiting for its in-sync copies " + required);
        }
    }

    void advanced(ReplicaLink link) {
        advance();
        if (!inSync.contains(link.node()) || proposal != null) {
            review();
        }
    }

    private synchronized void advance() {
        long everywhere = log.synced();
        for (String node : required) {
            ReplicaLink link = links.get(node);
            everywhere = Math.min(everywhere, link == null ? -1 : link.synced());
        }
        if (everywhere > committed) {
            committed = everywhere;
            roleContext.changed();
        }
    }

    void review() {
        reviewing.wake();
    }

    /** A later term's in-sync set may leave out copies that this primary's writes must still reach. */
    private Shard ownShard() {
        Shard shard = roleContext.shard();
        if (shard.term() != Epochs.term(replicationSource.epoch())) {
            throw roleContext.unavailable("has been replaced as the primary");
        }
        return shard;
    }

    private Set<String> mayBeInSync(Shard shard) {
        Set<String> nodes = new HashSet<>(shard.inSync());
        Proposal admitting = folder.admitting();
        if (admitting.revision() == shard.revision()) {
            nodes.addAll(admitting.inSync());
        }
        nodes.remove(roleContext.localNode());
        return nodes;
    }

    private void reconsider() throws IOException {
        Shard shard = ownShard();
        matchLinks(shard);
        Set<String> listed = mayBeInSync(shard);
        Set<String> waitedFor = new HashSet<>(listed);
        Set<String> wanted = new HashSet<>(Set.of(roleContext.localNode()));
        synchronized (this) {
            for (ReplicaLink link : links()) {
                if (link.isLost()) {
                    continue;
                }
                boolean near = requires(link.node()) || log.bytesAfter(link.synced()) <= Journal.READ_BYTES;
                if (listed.contains(link.node())) {
                    wanted.add(link.node());
                } else if (link.isWorking() && near) {
                    // From here nothing commits without it, so once it has reached the committed position it stays
                    // there.
                    waitedFor.add(link.node());
                    if (link.synced() >= committed) {
                        wanted.add(link.node());
                    }
                }
            }
            required = Collections.unmodifiableSet(new TreeSet<>(waitedFor));
            inSync = shard.inSync();
            advance();
        }
        propose(shard, listed, wanted);
        links().forEach(link -> link.reprieve().ifPresent(reviewing::wakeAt));
        links().stream().filter(link -> !link.isWorking() || link.isLost()).forEach(ReplicaLink::sendLog);
    }

    private void matchLinks(Shard shard) {
        for (ReplicaLink link : links()) {
            if (!shard.copies().contains(link.node())) {
                links.remove(link.node());
                link.stop();
            }
        }
        for (String node : shard.copies()) {
            if (!node.equals(roleContext.localNode())) {
                links.computeIfAbsent(node, _ -> new ReplicaLink(node, roleContext, replicationSource, this));
            }
        }
    }

    private void propose(Shard shard, Set<String> listed, Set<String> wanted) throws IOException {
        Set<String> possible = new HashSet<>(listed);
        possible.add(roleContext.localNode());
        if (possible.addAll(wanted)) {
            // The request may land after a restart of this process, which must then still wait for these copies.
            folder.storeAdmitting(new Proposal(shard.revision(), possible));
        }
        // Asking for the set as it stands has its use too: it voids an admission that is no longer wanted.
        boolean settled = wanted.equals(shard.inSync()) && possible.equals(wanted);
        proposal = settled ? null : new Proposal(shard.revision(), wanted);
        roleContext.owner().reportChanged();
    }

    /** The log must be kept after this position. */
    long neededAfter() {
        return links().stream().mapToLong(ReplicaLink::neededAfter).min().orElse(Long.MAX_VALUE);
    }

    void stop() {
        reviewing.stop();
        reviewing.join();
        links().forEach(ReplicaLink::stop);
    }
}
