package io.cleave.node.shard.primary;

import io.cleave.engine.schema.format.Key;
import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.node.shard.role.RoleContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/**
 * The batches that are between their first look-up and their log entry. Batches run side by side unless they share a
 * key, so each key's writes reach Lucene and the log in one order.
 */
final class KeyLocks {
    private final RoleContext roleContext;
    private final List<Claim> open = new ArrayList<>();
    private boolean shut;

    KeyLocks(RoleContext roleContext) {
        this.roleContext = roleContext;
    }

    /** Waits until no other batch has any of the keys. */
    Claim claim(Set<Key> keys) {
        Claim claim = new Claim(keys);
        List<Claim> earlier;
        synchronized (this) {
            if (shut) {
                throw roleContext.unavailable("no longer owns its range");
            }
            earlier = List.copyOf(open);
            open.add(claim);
        }
        // Each waits only for those before it, so there is no cycle, and no large batch starves.
        earlier.stream().filter(claim::overlaps).forEach(this::awaitRelease);
        return claim;
    }

    /** Waits until every batch that may have touched Lucene so far is in the log. */
    void awaitOpen() {
        List<Claim> waitedFor;
        synchronized (this) {
            waitedFor = List.copyOf(open);
        }
        waitedFor.forEach(this::awaitRelease);
    }

    /** Admits no more batches, and lets those that it has admitted finish. */
    void shut() {
        synchronized (this) {
            shut = true;
        }
        awaitOpen();
    }

    private void awaitRelease(Claim claim) {
        roleContext.await(() -> claim.released, Deadline.NEVER);
    }

    final class Claim implements AutoCloseable {
        private final Set<Key> keys;
        private volatile boolean released;

        private Claim(Set<Key> keys) {
            this.keys = keys;
        }

        private boolean overlaps(Claim other) {
            // It walks the second set and probes the first.
            return keys.size() > other.keys.size()
                    ? !Collections.disjoint(keys, other.keys)
                    : !Collections.disjoint(other.keys, keys);
        }

        @Override
        public void close() {
            synchronized (KeyLocks.this) {
                open.remove(this);
            }
            released = true;
            roleContext.changed();
        }
    }
}
