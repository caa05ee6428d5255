package io.cleave.node.coordination.names;

import io.cleave.engine.support.json.Json;
import io.cleave.model.topology.DocumentCollection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An alias of one collection.
 *
 * @param body as the collection's definition stores it
 */
public record Alias(String name, DocumentCollection collection, Map<String, Object> body) {
    public static final String FILTER = "filter";
    public static final String INDEX_ROUTING = "index_routing";
    public static final String SEARCH_ROUTING = "search_routing";
    public static final String WRITE_INDEX = "is_write_index";
    public static final String HIDDEN = "is_hidden";

    public @Nullable String indexRouting() {
        return (String) body.get(INDEX_ROUTING);
    }

    public boolean isWriteIndex() {
        return body.get(WRITE_INDEX) instanceof Boolean chosen && chosen;
    }

    public boolean isHidden() {
        return body.get(HIDDEN) instanceof Boolean hidden && hidden;
    }

    public boolean isFiltered() {
        return body.get(FILTER) != null;
    }

    public Target target() {
        return new Target(
                collection,
                body.get(FILTER) instanceof Map<?, ?> filter ? List.of(Json.asObject(filter)) : List.of(),
                body.get(SEARCH_ROUTING) instanceof String routing
                        ? Set.copyOf(List.of(routing.split(",", -1)))
                        : Set.of());
    }
}
