package io.cleave.node.shard.replica;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.node.cluster.concurrent.Job;
import io.cleave.node.shard.replication.ToPrimary;
import io.cleave.node.shard.role.RoleContext;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A replica's leave to search. While it lasts, no refresh returns before the replica has the checkpoint.
 *
 * <p>It is asked for when a search needs it, so a replica that nobody searches costs no messages and delays no refresh.
 */
final class SearchLease {
    private static final Duration RENEW_WITHIN = RoleContext.LEASE.dividedBy(4);
    /** A search that waits longer than this would do better on another copy. */
    private static final Duration PATIENCE = Duration.ofMillis(500);

    private final RoleContext roleContext;
    private final Installer installer;
    private final Job renewal;
    private volatile Deadline validUntil = Deadline.now();
    private volatile @Nullable Deadline lastRefusal;

    SearchLease(RoleContext roleContext, Installer installer) {
        this.roleContext = roleContext;
        this.installer = installer;
        this.renewal = new Job(roleContext.core() + " lease", this::renew, (_, _) -> {
            lastRefusal = Deadline.now();
            roleContext.changed();
        });
    }

    /** Returns once the lease is held, or throws. */
    void require() {
        Duration left = validUntil.remaining();
        if (left.compareTo(RENEW_WITHIN) > 0) {
            return;
        }
        Deadline refusalBefore = lastRefusal;
        renewal.wake();
        if (left.isZero()) {
            roleContext.await(
                    () -> !validUntil.hasPassed() || !Objects.equals(lastRefusal, refusalBefore),
                    Deadline.after(PATIENCE));
            if (validUntil.hasPassed()) {
                throw roleContext.unavailable("cannot tell whether it is up to date");
            }
        }
    }

    private void renew() {
        if (validUntil.remaining().compareTo(RENEW_WITHIN) > 0) {
            return;
        }
        // Counted from before the question, so that it ends here no later than the primary believes.
        Deadline asked = Deadline.now();
        ToPrimary.Grant grant =
                roleContext.call(roleContext.shard().primary(), ToPrimary.LEASE, roleContext.core(), RoleContext.LEASE);
        Deadline until = asked.plus(grant.length());
        if (roleContext.await(() -> installer.holds(grant.epoch(), grant.sequence()), until)) {
            validUntil = until;
            roleContext.changed();
        }
    }
}
