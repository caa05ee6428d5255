package io.cleave.engine.search.aggregation.bucket;

import io.cleave.engine.search.aggregation.tree.Bucket;
import io.cleave.engine.search.aggregation.tree.Reduced;
import io.cleave.engine.search.aggregation.tree.ReducedBucket;
import io.cleave.engine.search.aggregation.tree.Reducing;
import io.cleave.engine.search.aggregation.tree.Scope;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.engine.search.aggregation.values.Values;
import io.cleave.engine.search.segment.Searcher;
import io.cleave.engine.support.json.Options;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.util.Bits;

/** A bucket for each of some queries, as {@code filters}; or for one, as {@code filter} and {@code missing}. */
public final class Filters extends FixedBuckets {
    private final List<Object> queries = new ArrayList<>();
    private final List<String> names = new ArrayList<>();
    private final boolean keyed;
    /** Whether a last bucket takes the documents that no query matches. */
    private final boolean hasOther;

    public Filters(Spec spec) {
        super(spec);
        Options options = spec.options();
        if (!spec.type().equals("filters")) {
            queries.add(spec.type().equals("filter") ? options.entries() : lacking(spec));
            keyed = false;
            hasOther = false;
            return;
        }
        Object given = options.take("filters");
        if (given instanceof Map) {
            new TreeMap<>(Options.of("filters", given).entries()).forEach((name, query) -> {
                names.add(name);
                queries.add(query);
            });
        } else {
            queries.addAll(Options.asList(given));
        }
        if (queries.isEmpty()) {
            throw Options.illegal("[filters] cannot be empty.");
        }
        keyed = options.flag("keyed", true) && !names.isEmpty();
        hasOther = options.flag("other_bucket", options.has("other_bucket_key"));
        String other = options.string("other_bucket_key", "_other_");
        if (hasOther && !names.isEmpty()) {
            names.add(other);
        }
    }

    private static Object lacking(Spec spec) {
        Values values = Values.parse(spec, "string");
        if (values.script() != null) {
            throw spec.options().refusal("does not support [script]; use a runtime field");
        }
        if (values.missing() != null) {
            return Map.of("match_none", Map.of());
        }
        return values.field() == null
                ? Map.of("match_all", Map.of())
                : Map.of(
                        "bool",
                        Map.of(
                                "must_not",
                                Map.of("exists", Map.of("field", values.field().name()))));
    }

    @Override
    int width() {
        return queries.size() + (hasOther ? 1 : 0);
    }

    @Override
    Splitter splitter(Scope scope) throws IOException {
        List<Searcher.Prepared> prepared = new ArrayList<>();
        for (Object query : queries) {
            prepared.add(scope.searcher()
                    .prepare(scope.context().buildWithin(scope.level(), query), ScoreMode.COMPLETE_NO_SCORES));
        }
        return leaf -> {
            Bits[] filters = new Bits[prepared.size()];
            for (int i = 0; i < filters.length; i++) {
                filters[i] = prepared.get(i).matches(leaf);
            }
            return (rows, into) -> {
                int size = 0;
                int repeats = 0;
                for (int row = 0; row < rows.size; row++) {
                    into.reserve(size + filters.length + 1);
                    int first = size;
                    for (int i = 0; i < filters.length; i++) {
                        into.set(size, rows.docs[row], rows.buckets[row], i);
                        size += filters[i].get(rows.docs[row]) ? 1 : 0;
                    }
                    if (hasOther && size == first) {
                        into.set(size++, rows.docs[row], rows.buckets[row], filters.length);
                    }
                    repeats |= (size - first) >> 1;
                }
                into.size = size;
                into.distinct = rows.distinct && repeats == 0;
            };
        };
    }

    @Override
    Reduced reduce(List<Bucket> buckets, Reducing reducing) {
        if (!typeName().equals("filters")) {
            return super.reduce(buckets, reducing);
        }
        return all(buckets, this::label, keyed, reducing);
    }

    private ReducedBucket.Label label(int position) {
        String name = names.isEmpty() ? Integer.toString(position) : names.get(position);
        return keyed || names.isEmpty() ? ReducedBucket.Label.named(name, _ -> {}) : ReducedBucket.Label.named(name);
    }
}
