package io.cleave.engine.search.aggregation.bucket;

import io.cleave.engine.search.aggregation.tree.Bucket;
import io.cleave.engine.search.aggregation.tree.Reduced;
import io.cleave.engine.search.aggregation.tree.ReducedBucket;
import io.cleave.engine.search.aggregation.tree.Reducing;
import io.cleave.engine.search.aggregation.tree.Scope;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.engine.search.segment.Column;
import io.cleave.engine.search.segment.Rows;
import io.cleave.engine.support.json.Options;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** A bucket for each of some queries, and for each pair of them, that any document matches. */
public final class AdjacencyMatrix extends FixedBuckets {
    private static final int MAX_FILTERS = 100;

    private final Filters filters;
    private final List<String> names;

    public AdjacencyMatrix(Spec spec) {
        super(spec);
        Map<String, Object> queries =
                new TreeMap<>(spec.options().object("filters").entries());
        if (queries.size() > MAX_FILTERS) {
            throw spec.options().refusal("may have at most %d [filters]".formatted(MAX_FILTERS));
        }
        String separator = spec.options().string("separator", "&");
        filters = new Filters(spec.part("filters", Options.of(spec.type(), Map.of("filters", queries))));
        List<String> own = List.copyOf(queries.keySet());
        names = IntStream.range(0, own.size())
                .boxed()
                .flatMap(later -> IntStream.rangeClosed(0, later)
                        .mapToObj(earlier ->
                                earlier == later ? own.get(later) : own.get(earlier) + separator + own.get(later)))
                .toList();
    }

    @Override
    int width() {
        return names.size();
    }

    @Override
    Splitter splitter(Scope scope) throws IOException {
        Splitter single = filters.splitter(scope);
        Rows read = scope.newRows();
        return leaf -> {
            Column.Cursor cursor = single.open(leaf);
            return (rows, into) -> {
                cursor.read(rows, read);
                into.clear();
                for (int first = 0, end; first < read.size; first = end) {
                    end = read.endOfRun(first);
                    for (int later = first; later < end; later++) {
                        for (int earlier = first; earlier <= later; earlier++) {
                            into.add(
                                    read.docs[first],
                                    read.buckets[first],
                                    read.values[later] * (read.values[later] + 1) / 2 + read.values[earlier]);
                        }
                    }
                }
            };
        };
    }

    @Override
    Reduced reduce(List<Bucket> buckets, Reducing reducing) {
        return new Reduced.Several(
                IntStream.range(0, buckets.size())
                        .filter(i -> buckets.get(i).count > 0)
                        .boxed()
                        .sorted(Comparator.comparing(names::get))
                        .map(i -> reducing.bucket(buckets.get(i), ReducedBucket.Label.named(names.get(i))))
                        .toList(),
                false);
    }
}
