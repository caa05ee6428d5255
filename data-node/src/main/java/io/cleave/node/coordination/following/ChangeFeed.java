package io.cleave.node.coordination.following;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.support.concurrent.Futures;
import io.cleave.model.error.CleaveException;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Shard;
import io.cleave.node.cluster.transport.Transport;
import io.cleave.node.shard.replication.ToPrimary;
import io.cleave.node.storage.ledger.Change;
import io.cleave.node.storage.ledger.Entry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Reads the logs of a collection's owners for a follower, and carries it over from shards that were replaced to their successors. */
@Component
final class ChangeFeed {
    private static final int ANSWER_BYTES = 4 << 20;
    private static final int LEAST_BYTES = 16 << 10;
    /** A shard that is failing over must not hold the others up for long. */
    private static final Duration TIMEOUT = Duration.ofSeconds(3);

    private record Part(
            int shard,
            ToPrimary.@Nullable Changes changes,
            @Nullable CleaveException failure) {}

    private final Transport transport;

    ChangeFeed(Transport transport) {
        this.transport = transport;
    }

    ToLeader.Answer read(DocumentCollection collection, int losses, ToLeader.Place place) {
        // After a loss the follower may hold writes that no log undoes, and its positions may have been written anew.
        Map<Integer, Long> known = losses > place.losses()
                ? collection.owners().stream().collect(Collectors.toMap(Shard::id, _ -> ToPrimary.ReadChanges.SKIP_ALL))
                : place.positions();
        int maxBytes = Math.max(LEAST_BYTES, ANSWER_BYTES / collection.owners().size());
        List<Part> parts = Futures.inParallel(collection.owners(), shard -> {
            try {
                return new Part(shard.id(), read(collection, shard, known, maxBytes), null);
            } catch (CleaveException failure) {
                return new Part(shard.id(), null, failure);
            }
        });
        Map<Integer, Long> positions = new TreeMap<>(known);
        List<Change> changes = new ArrayList<>();
        long version = collection.definition().version();
        long bytesLeft = 0;
        boolean skipped = false;
        String failure = null;
        for (Part part : parts) {
            if (part.changes == null) {
                failure = requireNonNull(part.failure).reason();
                continue;
            }
            positions.put(part.shard, part.changes.through());
            bytesLeft += part.changes.bytesLeft();
            skipped |= part.changes.skipped();
            for (Entry entry : part.changes.entries()) {
                // A new shard's log repeats what its sources took while it was built, and an old write would revive a
                // deleted document.
                if (entry instanceof Entry.Writes writes && !hasRead(writes.origin(), known)) {
                    changes.addAll(writes.changes());
                    version = Math.max(version, writes.mappingVersion());
                }
            }
        }
        if (failure == null && bytesLeft == 0) {
            // Until every owner has been read to its end, one of them may still need its sources' positions.
            positions.keySet().retainAll(parts.stream().map(Part::shard).collect(Collectors.toSet()));
        }
        // Until all the shards of a remap serve, a copy could still read those before them.
        int generation = failure == null ? collection.generations().current() : 0;
        return new ToLeader.Answer(
                changes, new ToLeader.State(positions, skipped, generation, losses, version, bytesLeft, failure));
    }

    private ToPrimary.Changes read(DocumentCollection collection, Shard shard, Map<Integer, Long> known, int maxBytes) {
        LongFunction<ToPrimary.Changes> after = position -> transport.call(
                shard.primary(),
                ToPrimary.CHANGES,
                new ToPrimary.ReadChanges(position, maxBytes, collection.coreOf(shard)),
                TIMEOUT);
        Long position = known.get(shard.id());
        if (position != null) {
            return after.apply(position);
        }
        ToPrimary.Changes first = after.apply(0);
        return continues(first.entries(), known) ? first : after.apply(ToPrimary.ReadChanges.SKIP_ALL);
    }

    /** Whether the follower had come, in each source's log, to where the log that starts with these entries takes over. */
    private static boolean continues(List<Entry> first, Map<Integer, Long> known) {
        return first.stream()
                .anyMatch(entry -> entry instanceof Entry.Begun(List<Entry.Cursor> from)
                        && from.stream().allMatch(cursor -> hasRead(cursor, known)));
    }

    private static boolean hasRead(Entry.@Nullable Cursor cursor, Map<Integer, Long> known) {
        return cursor != null && known.getOrDefault(cursor.source(), -1L) >= cursor.position();
    }
}
