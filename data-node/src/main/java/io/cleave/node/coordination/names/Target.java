package io.cleave.node.coordination.names;

import io.cleave.model.access.Privilege;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.node.coordination.access.Caller;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A collection as an index expression reaches it.
 *
 * @param filters queries in Elasticsearch's JSON form, of which a document must match one; none if all documents count
 * @param routing the routing values whose shards are searched; none if all shards are
 */
public record Target(DocumentCollection collection, List<Map<String, Object>> filters, Set<String> routing) {
    static Target whole(DocumentCollection collection) {
        return new Target(collection, List.of(), Set.of());
    }

    /** Narrowed to the shards of these routing values, if there are any. Empty if its own routing has none of them. */
    public Optional<Target> routedBy(List<String> values) {
        if (values.isEmpty()) {
            return Optional.of(this);
        }
        Set<String> kept = values.stream()
                .filter(value -> routing.isEmpty() || routing.contains(value))
                .collect(Collectors.toSet());
        return kept.isEmpty() ? Optional.empty() : Optional.of(new Target(collection, filters, kept));
    }

    /** Whether its filters are all that the caller may see of the collection, and not only what was asked for. */
    public boolean confines(Caller caller) {
        return !filters.isEmpty() && !caller.may(Privilege.READ, collection.name());
    }

    /** What this and another way to the same collection reach together. */
    Target union(Target other) {
        return new Target(
                collection,
                filters.isEmpty() || other.filters.isEmpty()
                        ? List.of()
                        : Stream.concat(filters.stream(), other.filters.stream())
                                .toList(),
                routing.isEmpty() || other.routing.isEmpty()
                        ? Set.of()
                        : Stream.concat(routing.stream(), other.routing.stream())
                                .collect(Collectors.toSet()));
    }
}
