package io.cleave.node.coordination.names;

import io.cleave.model.definition.AliasOptions;
import io.cleave.model.topology.DocumentCollection;
import java.util.List;
import java.util.Set;

/** An alias of one collection. */
public record Alias(String name, DocumentCollection collection, AliasOptions options) {
    public Target target() {
        String routing = options.searchRouting();
        return new Target(
                collection,
                options.isFiltered() ? List.of(options.filter()) : List.of(),
                routing == null ? Set.of() : Set.copyOf(List.of(routing.split(",", -1))));
    }
}
