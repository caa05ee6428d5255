package io.cleave.model.topology;

import io.cleave.model.hash.HashRange;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * One range of a collection, and the nodes that hold it.
 *
 * @param term rises with each new primary, so that replicas can refuse an old one
 * @param copies the nodes that should hold a core, the primary included
 * @param inSync the copies that hold every acknowledged write
 * @param revision rises with each change to the primary or the in-sync set, so that a late proposal is void
 * @param sources the shards that this one is made from, until they are removed
 * @param fault why the primary cannot serve, while no other copy can take over from it
 */
public record Shard(
        int id,
        HashRange range,
        State state,
        long term,
        String primary,
        Set<String> copies,
        Set<String> inSync,
        long revision,
        List<Integer> sources,
        @Nullable String fault) {

    /** A new collection's shards go from CREATING to ACTIVE, and a reshard's from BUILDING to ACTIVE. */
    public enum State {
        /** Owns its range but has never served, so its primary may start empty. */
        CREATING,
        /** Is being made from its sources, which still own the range. */
        BUILDING,
        /** Owns its range, and serves once it holds the seal of each source. */
        ACTIVE,
        /** Has lost its range, and remains until its successors have read its log to the seal. */
        RETIRED;

        public boolean ownsRange() {
            return this == CREATING || this == ACTIVE;
        }

        /** Whether a copy may hold acknowledged writes that exist nowhere else. */
        public boolean hasServed() {
            return this == ACTIVE || this == RETIRED;
        }
    }

    public Shard {
        copies = sorted(copies);
        inSync = sorted(inSync);
        sources = List.copyOf(sources);
        if (!inSync.contains(primary)) {
            throw new IllegalArgumentException("%s cannot lead shard %d: it is not in sync".formatted(primary, id));
        }
        if (!copies.containsAll(inSync)) {
            throw new IllegalArgumentException(
                    "shard %d is on %s, so %s cannot be in sync".formatted(id, copies, inSync));
        }
    }

    private static Set<String> sorted(Collection<String> nodes) {
        return Collections.unmodifiableSet(new TreeSet<>(nodes));
    }

    public Shard withState(State state) {
        return new Shard(id, range, state, term, primary, copies, inSync, revision, sources, fault);
    }

    public Shard withInSync(Set<String> inSync) {
        return new Shard(id, range, state, term, primary, copies, inSync, revision + 1, sources, fault);
    }

    /** Adds or drops replicas. A new one starts out of sync, and the primary fills it. */
    public Shard withCopies(Set<String> copies) {
        Set<String> kept = new TreeSet<>(inSync);
        kept.retainAll(copies);
        return new Shard(id, range, state, term, primary, copies, kept, revision + 1, sources, fault);
    }

    /** Makes an in-sync replica the primary. The old primary stays in sync until the new one asks otherwise. */
    public Shard promote(String successor) {
        return new Shard(id, range, state, term + 1, successor, copies, inSync, revision + 1, sources, null);
    }

    /** Makes any copy the primary, and the only one in sync. Whatever it lacks is given up. */
    public Shard restartFrom(String copy) {
        return new Shard(id, range, state, term + 1, copy, copies, Set.of(copy), revision + 1, sources, null);
    }

    public Shard withFault(@Nullable String fault) {
        return new Shard(id, range, state, term, primary, copies, inSync, revision, sources, fault);
    }

    Shard withSources(List<Integer> sources) {
        return new Shard(id, range, state, term, primary, copies, inSync, revision, sources, fault);
    }
}
