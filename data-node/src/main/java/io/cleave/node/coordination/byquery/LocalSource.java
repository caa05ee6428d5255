package io.cleave.node.coordination.byquery;

import io.cleave.engine.search.aggregation.tree.Batches;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.names.Selection;
import io.cleave.node.coordination.search.MatchCursor;
import io.cleave.node.coordination.search.Matches;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * The matches of a query in this cluster.
 *
 * @param matching as for {@link Matches#open}
 */
public record LocalSource(
        Topologies topologies, Matches matches, Selection selection, Map<String, Object> matching, boolean withSources)
        implements Source {
    @Override
    public Batches open(int batchSize) {
        MatchCursor cursor = matches.open(selection, matching, batchSize, withSources);
        return new Batches() {
            @Override
            public long total() {
                return cursor.total();
            }

            // It fails if a collection that the request named has been deleted, even if no match is left.
            @Override
            public List<Matches.Match> next() {
                try {
                    List<Matches.Match> batch = cursor.next();
                    var _ = remainingIds();
                    return batch;
                } catch (CleaveException failure) {
                    if (failure.code() == ErrorCode.INDEX_NOT_FOUND
                            && remainingIds().isEmpty()) {
                        return List.of();
                    }
                    throw failure;
                }
            }

            @Override
            public Predicate<Matches.Match> stillThere() {
                Set<String> ids = remainingIds();
                return match -> ids.contains(match.collectionId());
            }

            @Override
            public int retries() {
                return cursor.retries();
            }

            @Override
            public void close() {
                cursor.close();
            }
        };
    }

    private Set<String> remainingIds() {
        return selection.remaining(topologies.current()).stream()
                .map(target -> target.collection().id())
                .collect(Collectors.toSet());
    }
}
