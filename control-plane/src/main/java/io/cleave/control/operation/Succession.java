package io.cleave.control.operation;

import io.cleave.control.placement.Refusal;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.CollectionMarks;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Topology;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What a serving copy displaces when it takes its name. */
public record Succession(
        @Nullable DocumentCollection incumbent, @Nullable DocumentCollection previous) {
    public static final Duration KEPT_BY_DEFAULT = Duration.ofDays(7);

    /** A follower would go on under its new name, and take its aliases back. */
    public static void requireDisplaceable(DocumentCollection incumbent, Topology topology) {
        if (CollectionMarks.isFollower(incumbent, topology)) {
            throw Refusal.of(
                    "[%s] is a follower, and cannot be replaced; unfollow it first".formatted(incumbent.name()));
        }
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
        if (incumbent != null) {
            requireDisplaceable(incumbent, topology);
        }
        if (previous != null && !CollectionMarks.wasDisplaced(previous, topology)) {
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
