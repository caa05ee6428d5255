package io.cleave.engine.search.aggregation.bucket;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.schema.mapping.MappedObject;
import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.search.aggregation.tree.Scope;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.engine.support.json.Options;
import java.util.stream.IntStream;
import org.apache.lucene.util.BitSet;
import org.jspecify.annotations.Nullable;

/** One bucket, of the documents that the nested ones lie in. All that lie in one come in the same batch. */
public final class ReverseNested extends FixedBuckets {
    private final @Nullable String path;

    public ReverseNested(Spec spec) {
        super(spec);
        path = spec.options().string("path");
        if (spec.parentType() == null) {
            throw Options.illegal("Reverse nested aggregation [%s] can only be used inside a [nested] aggregation"
                    .formatted(spec.name()));
        }
    }

    @Override
    Scope inner(Scope scope) {
        Mapping mapping = scope.context().mapping();
        if (path == null || !scope.level().nested()) {
            return scope.within(mapping.root());
        }
        if (mapping.property(path) instanceof MappedObject object
                && object.nested()
                && (object.equals(scope.level()) || scope.level().liesWithin(object))) {
            return scope.within(object);
        }
        throw Options.illegal(
                "[reverse_nested] needs the path of a nested object that it lies in, not [%s]".formatted(path));
    }

    @Override
    Splitter splitter(Scope scope) {
        MappedObject level = inner(scope).level();
        if (level.equals(scope.level())) {
            return _ -> FixedBuckets::keepAll;
        }
        return leaf -> {
            BitSet parents = scope.context().mapping().documentsOf(level).getBitSet(leaf);
            return (rows, into) -> {
                into.clear();
                IntStream.range(0, rows.size)
                        .mapToLong(row -> ((long) requireNonNull(parents).nextSetBit(rows.docs[row]) << Integer.SIZE)
                                | rows.buckets[row])
                        .sorted()
                        .distinct()
                        .forEach(pair -> into.add((int) (pair >>> Integer.SIZE), (int) pair, 0));
            };
        };
    }
}
