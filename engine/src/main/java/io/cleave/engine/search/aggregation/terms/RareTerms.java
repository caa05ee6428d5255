package io.cleave.engine.search.aggregation.terms;

import io.cleave.engine.search.aggregation.tree.Bucket;
import io.cleave.engine.search.aggregation.tree.Reduced;
import io.cleave.engine.search.aggregation.tree.Reducing;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.engine.search.aggregation.values.Values;
import io.cleave.engine.search.segment.Keys;
import java.util.Collection;
import java.util.Comparator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A bucket for each term that few documents have. It is exact. */
public final class RareTerms extends AllTerms {
    private final TermKeys.Plain keys;
    private final @Nullable Predicate<Object> filter;
    private final int maxCount;

    public RareTerms(Spec spec) {
        super(spec);
        keys = new TermKeys.Plain(Values.parse(spec, "string"));
        filter = TermFilter.parse(spec, keys.values().format());
        maxCount = spec.options().integer("max_doc_count", 1, 1, 100);
        spec.options().acceptHints("precision");
    }

    @Override
    public String typeName() {
        return keys.typeName().replace("terms", "rareterms");
    }

    @Override
    TermKeys keys() {
        return keys;
    }

    @Override
    boolean reports(Object key, long count) {
        return filter == null || filter.test(key);
    }

    @Override
    boolean mayShow(long count) {
        return count <= maxCount;
    }

    @Override
    Reduced pick(Collection<Bucket> buckets, long documents, Reducing reducing) {
        return new Reduced.Several(
                buckets.stream()
                        .filter(bucket -> mayShow(bucket.count))
                        .sorted(Comparator.<Bucket>comparingLong(bucket -> bucket.count)
                                .thenComparing(bucket -> bucket.key, Keys::compare))
                        .map(bucket -> reducing.bucket(bucket, keys.label(bucket.key)))
                        .toList(),
                false);
    }
}
