package io.cleave.control.operation;

import io.cleave.control.placement.Refusal;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Topology;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a serving copy displaces when it takes its name. */
public record Succession(
        @Nullable DocumentCollection incumbent, @Nullable DocumentCollection previous) {
    /** The topology entry that holds, by name, the id of each collection that was displaced to that name. */
    public static final String DISPLACED = "displaced-collections";

    public static final Duration KEPT_BY_DEFAULT = Duration.ofDays(7);

    /** Whether a replacement or a rollback gave the collection its name. */
    public static boolean wasDisplaced(DocumentCollection collection, Topology topology) {
        return collection
                .id()
                .equals(topology.entries().getOrDefault(DISPLACED, Map.of()).get(collection.name()));
    }

    public static String previousName(String name) {
        return name + "-previous";
    }

    /** Refuses a name that cannot be taken, or not without losing something that the caller has not given up. */
    public static Succession to(Goal.Copy goal, DocumentCollection source, Topology topology) {
        String name = goal.copy().name();
        String previousName = previousName(name);
        DocumentCollection incumbent = topology.named(name);
        DocumentCollection previous = incumbent == null ? null : topology.named(previousName);
        if (source.equals(incumbent) || source.equals(previous)) {
            throw Refusal.of(
                    "[dest_collection] is [%s], which would displace the source, [%s]".formatted(name, source.name()));
        }
        if (incumbent != null && !goal.replace()) {
            throw new CleaveException(
                    ErrorCode.RESOURCE_ALREADY_EXISTS,
                    "[dest_collection] is [%s], which exists; add replace=true to take its place".formatted(name));
        }
        if (previous != null && !wasDisplaced(previous, topology)) {
            throw Refusal.of("[%s] would be deleted to make room, but no merge left it there; delete it yourself first"
                    .formatted(previousName));
        }
        if (previous != null && !previous.definition().aliases().isEmpty()) {
            throw Refusal.of("[%s] would be deleted to make room, but it serves the aliases %s; move those first"
                    .formatted(previousName, previous.definition().aliases().keySet()));
        }
        String needed = incumbent == null ? name : previousName;
        if (topology.published().stream()
                .anyMatch(collection -> collection.definition().aliases().containsKey(needed))) {
            throw Refusal.of("[dest_collection] needs the name [%s], which is an alias".formatted(needed));
        }
        return new Succession(incumbent, previous);
    }
}
