package io.cleave.node.coordination.names;

import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Topology;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The collections that an index expression reached when some work began. The work stays with those, and goes on without
 * one that is deleted, unless the expression named it.
 *
 * @param required the names that the expression spells out
 */
public record Selection(List<Target> targets, Set<String> required) {
    /** For targets that were resolved from this expression. */
    public static Selection of(List<Target> targets, @Nullable String expression, IndexOptions options) {
        return new Selection(
                targets,
                expression == null || options.ignoreUnavailable()
                        ? Set.of()
                        : Stream.of(expression.split(",", -1))
                                .map(DatedNames::resolve)
                                .collect(Collectors.toSet()));
    }

    public static Selection of(Target only) {
        return new Selection(List.of(only), Set.of(only.collection().name()));
    }

    /** The targets that still exist, as this topology has them. It throws if a required one does not. */
    public List<Target> remaining(Topology topology) {
        List<Target> remaining = new ArrayList<>(targets.size());
        for (Target target : targets) {
            DocumentCollection collection = target.collection();
            if (required.contains(collection.name())) {
                Deletions.requireNotDeleted(topology, collection);
            }
            if (!Deletions.isDeleted(topology, collection)) {
                remaining.add(new Target(topology.collection(collection.id()), target.filters(), target.routing()));
            }
        }
        return remaining;
    }
}
