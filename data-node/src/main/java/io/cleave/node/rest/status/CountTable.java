package io.cleave.node.rest.status;

import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.names.IndexOptions;
import io.cleave.node.coordination.names.IndexResolver;
import io.cleave.node.coordination.search.Matches;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Routes;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** The table of how many documents a search would find. */
@Component
final class CountTable implements Endpoints {
    private static final Table<Long> COUNT =
            new Table<Long>().clock().column("count,dc,docs.count,docsCount", "the document count", count -> count);

    private final Topologies topologies;
    private final IndexResolver resolver;
    private final Matches matches;

    CountTable(Topologies topologies, IndexResolver resolver, Matches matches) {
        this.topologies = topologies;
        this.resolver = resolver;
        this.matches = matches;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(
                Need.READ,
                request -> COUNT.serve(request, () -> List.of(count(request.optionalVariable("index")))),
                "GET /_cat/count",
                "GET /_cat/count/{index}");
    }

    private long count(@Nullable String expression) {
        return matches.count(resolver.select(topologies.current(), expression, IndexOptions.DEFAULT));
    }
}
