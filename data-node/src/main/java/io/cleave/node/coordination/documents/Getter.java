package io.cleave.node.coordination.documents;

import io.cleave.engine.schema.format.Key;
import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.concurrent.Futures;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.node.cluster.topology.Rerouting;
import io.cleave.node.coordination.names.Selection;
import io.cleave.node.coordination.names.Target;
import io.cleave.node.coordination.routing.Documents;
import io.cleave.node.coordination.search.MatchCursor;
import io.cleave.node.coordination.search.Matches;
import io.cleave.node.storage.document.Found;
import io.cleave.node.storage.document.GetResult;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Does the look-ups of one request, as freshly as it asks. */
public final class Getter {
    private static final int MATCHES_AT_ONCE = 32;

    /** What a look-up found in which collection. */
    public record Answer(
            Lookup lookup,
            DocumentCollection collection,
            @Nullable Found found) {}

    private record Located(
            int position,
            Lookup lookup,
            Address address,
            @Nullable String routing) {
        DocumentCollection collection() {
            return address.collection();
        }

        Key key() {
            return Key.of(lookup.id(), routing);
        }
    }

    private final Addresses addresses;
    private final Documents documents;
    private final Matches matches;
    private final boolean realtime;
    private final boolean refresh;
    private final Deadline deadline = Deadline.after(Rerouting.PATIENCE);
    private final Set<String> refreshed = ConcurrentHashMap.newKeySet();

    public Getter(Addresses addresses, Documents documents, Matches matches, boolean realtime, boolean refresh) {
        this.addresses = addresses;
        this.documents = documents;
        this.matches = matches;
        this.realtime = realtime;
        this.refresh = refresh;
    }

    public Answer get(Lookup lookup) {
        return get(List.of(lookup)).getFirst().get();
    }

    /** For each look-up, what gives its answer or throws its failure. */
    public List<Supplier<Answer>> get(List<Lookup> lookups) {
        List<Supplier<Answer>> answers = new ArrayList<>(Collections.nCopies(lookups.size(), null));
        Map<String, List<Located>> byCollection = new HashMap<>();
        for (int position = 0; position < lookups.size(); position++) {
            try {
                Located located = locate(position, lookups.get(position));
                byCollection
                        .computeIfAbsent(located.collection().id(), _ -> new ArrayList<>())
                        .add(located);
            } catch (CleaveException failure) {
                answers.set(position, () -> {
                    throw failure;
                });
            }
        }
        Futures.inParallel(byCollection.entrySet(), group -> {
            Iterator<GetResult> results = read(group.getKey(), group.getValue()).iterator();
            for (Located located : group.getValue()) {
                GetResult result = results.next();
                answers.set(located.position, () -> answer(located, result.orThrow()));
            }
            return group;
        });
        return answers;
    }

    private Located locate(int position, Lookup lookup) {
        Address address = addresses.forReading(lookup.index());
        return new Located(position, lookup, address, address.routing(lookup.id(), lookup.routing()));
    }

    private List<GetResult> read(String collectionId, List<Located> group) {
        try {
            if (refresh && !refreshed.contains(collectionId)) {
                documents.refresh(collectionId, deadline);
                refreshed.add(collectionId);
            }
        } catch (CleaveException failure) {
            return Collections.nCopies(group.size(), GetResult.failed(failure));
        }
        return realtime
                ? documents.get(collectionId, group.stream().map(Located::key).toList(), deadline)
                : Futures.inParallel(group, this::lastRefreshed);
    }

    private GetResult lastRefreshed(Located located) {
        try {
            return new GetResult(search(located, List.of()), null);
        } catch (CleaveException failure) {
            return GetResult.failed(failure);
        }
    }

    private Answer answer(Located located, @Nullable Found read) {
        Lookup lookup = located.lookup;
        Found found = read == null || located.address.confinement().isEmpty() ? read : confined(located, read);
        if (found != null
                && lookup.version() >= 0
                && lookup.version() != found.stamp().version()) {
            throw new CleaveException(
                    ErrorCode.VERSION_CONFLICT_ENGINE,
                    "[%s]: version conflict, current version [%d] is different than the one provided [%d]"
                            .formatted(lookup.id(), found.stamp().version(), lookup.version()));
        }
        return new Answer(lookup, located.collection(), found);
    }

    /** Only a search can apply a filter, so it must see this version first. */
    private @Nullable Found confined(Located located, Found read) {
        Found searched = realtime ? search(located, List.of()) : read;
        if (searched == null || !searched.stamp().equals(read.stamp())) {
            documents.refresh(located.collection().id(), deadline);
        }
        return search(located, located.address.confinement());
    }

    /** The document as of the last refresh. */
    private @Nullable Found search(Located located, List<Map<String, Object>> filters) {
        String id = located.lookup.id();
        Target shard =
                new Target(located.collection(), filters, Set.of(Objects.requireNonNullElse(located.routing, id)));
        // The shard may hold the same id under other routing values.
        try (MatchCursor cursor = matches.open(
                Selection.of(shard), Map.of("query", Map.of("term", Map.of("_id", id))), MATCHES_AT_ONCE, true)) {
            return Stream.generate(cursor::next)
                    .takeWhile(batch -> !batch.isEmpty())
                    .flatMap(List::stream)
                    .filter(match -> Key.of(id, match.document().routing()).equals(located.key()))
                    .map(match -> new Found(match.document(), match.stamp()))
                    .findFirst()
                    .orElse(null);
        }
    }
}
