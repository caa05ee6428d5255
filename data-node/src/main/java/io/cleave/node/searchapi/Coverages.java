package io.cleave.node.searchapi;

import io.cleave.node.names.IndexOptions;
import io.cleave.node.names.IndexResolver;
import io.cleave.node.search.Coverage;
import io.cleave.node.search.Preference;
import io.cleave.node.search.Searches;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Finds what an index expression or a point in time covers. */
@Component
final class Coverages {
    private final IndexResolver resolver;
    private final Searches searches;

    Coverages(IndexResolver resolver, Searches searches) {
        this.resolver = resolver;
        this.searches = searches;
    }

    Coverage.Live live(@Nullable String expression, IndexOptions options, Preference preference) {
        return searches.live(topology -> resolver.resolve(topology, expression, options), preference, 0);
    }

    Coverage.Held held(String id) {
        return searches.held(id);
    }
}
