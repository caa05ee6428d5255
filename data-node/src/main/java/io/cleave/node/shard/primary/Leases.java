package io.cleave.node.shard.primary;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.concurrent.Futures;
import io.cleave.node.shard.replication.ToPrimary;
import io.cleave.node.shard.role.RoleContext;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/**
 * How a primary knows that it still leads without asking anyone, and lets replicas search.
 *
 * <p>Each required copy promises not to lead for a while. Until the earliest promise ends, no other primary can have
 * taken a write. Leases to search are cut from that time, so a successor that keeps its promise outlasts them too.
 * Both kinds are renewed on demand: an idle shard sends nothing.
 */
final class Leases {
    /** Leaves room for clocks that run at different rates. */
    private static final Duration RELIED_ON = RoleContext.LEASE.multipliedBy(9).dividedBy(10);

    private static final Duration SHORTEST_GRANT = RoleContext.LEASE.dividedBy(2);

    private final RoleContext roleContext;
    private final ReplicationSource replicationSource;
    private final Replicas replicas;
    private final Map<String, Deadline> holders = new ConcurrentHashMap<>();
    private volatile Deadline leadsUntil = Deadline.now();

    Leases(RoleContext roleContext, ReplicationSource replicationSource, Replicas replicas) {
        this.roleContext = roleContext;
        this.replicationSource = replicationSource;
        this.replicas = replicas;
    }

    /** Returns only if this core was the shard's one primary at some moment since the call began. */
    void confirmLeading() {
        if (leadsUntil.hasPassed()) {
            renew(Deadline.now());
        }
        roleContext.checkOpen();
    }

    private synchronized void renew(Deadline needed) {
        if (leadsUntil.orLater(needed).equals(leadsUntil)) {
            return;
        }
        Deadline until = Deadline.after(RELIED_ON);
        Futures.inParallel(replicas.required(), this::confirmWith);
        leadsUntil = until;
    }

    private boolean confirmWith(String node) {
        ReplicaLink link = replicas.link(node);
        if (link == null) {
            throw roleContext.unavailable("is not in touch with " + node);
        }
        return link.confirm();
    }

    ToPrimary.Grant grant(String node) {
        if (!replicas.requires(node)) {
            throw roleContext.unavailable("does not count %s as in sync".formatted(node));
        }
        renew(Deadline.after(SHORTEST_GRANT));
        Deadline until = leadsUntil;
        // Noted before the sequence is read, so that a refresh either sees the holder or is seen by it.
        holders.merge(node, until.plus(RoleContext.LEASE.minus(RELIED_ON)), Deadline::orLater);
        roleContext.checkOpen();
        return new ToPrimary.Grant(
                replicationSource.epoch(), replicationSource.latest().sequence(), until.remaining());
    }

    /** Waits until each replica that may be searching now has got this far, or its lease has run out. */
    void outlast(Predicate<ReplicaLink> hasCaughtUp) {
        new TreeMap<>(holders)
                .forEach((node, until) -> roleContext.await(
                        () -> {
                            ReplicaLink link = replicas.link(node);
                            return link != null && hasCaughtUp.test(link);
                        },
                        until));
    }
}
