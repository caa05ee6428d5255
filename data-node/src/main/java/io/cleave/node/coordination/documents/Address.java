package io.cleave.node.coordination.documents;

import io.cleave.engine.support.json.Errors;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.DocumentCollection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The one collection that an index name stands for.
 *
 * @param aliasRouting the routing that the name imposes, if it is an alias that has one
 * @param confinement the filters of which a document must match one for the caller to see it; none if all are visible
 */
public record Address(
        DocumentCollection collection,
        @Nullable String aliasRouting,
        boolean requiresRouting,
        boolean isStream,
        List<Map<String, Object>> confinement) {
    /** The routing of a document, given the one that its request names. */
    public @Nullable String routing(@Nullable String id, @Nullable String given) {
        if (given == null || given.isEmpty()) {
            if (aliasRouting == null && requiresRouting) {
                throw new CleaveException(
                        ErrorCode.ROUTING_MISSING,
                        "routing is required for [%s]/[%s]".formatted(collection.name(), id));
            }
            return aliasRouting;
        }
        if (aliasRouting != null && !aliasRouting.equals(given)) {
            throw Errors.illegalArgument("the alias has the index routing [%s], and was given the routing [%s]"
                    .formatted(aliasRouting, given));
        }
        return given;
    }
}
