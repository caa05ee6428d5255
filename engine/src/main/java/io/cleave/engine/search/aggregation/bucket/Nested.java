package io.cleave.engine.search.aggregation.bucket;

import static java.util.Objects.requireNonNullElse;

import io.cleave.engine.schema.mapping.MappedObject;
import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.search.aggregation.tree.Scope;
import io.cleave.engine.search.aggregation.tree.Spec;
import org.apache.lucene.util.BitSet;
import org.jspecify.annotations.Nullable;

/** One bucket, of the nested documents under a path. They come just before their parent in its segment. */
public final class Nested extends FixedBuckets {
    private final String path;

    public Nested(Spec spec) {
        super(spec);
        path = spec.options().requiredString("path");
    }

    private @Nullable MappedObject level(Scope scope) {
        return scope.context().mapping().property(path) instanceof MappedObject object
                        && object.nested()
                        && object.liesWithin(scope.level())
                ? object
                : null;
    }

    @Override
    Scope inner(Scope scope) {
        return scope.within(requireNonNullElse(level(scope), scope.level()));
    }

    @Override
    Splitter splitter(Scope scope) {
        MappedObject level = level(scope);
        Mapping mapping = scope.context().mapping();
        return leaf -> {
            BitSet parents = mapping.documentsOf(scope.level()).getBitSet(leaf);
            BitSet children = level == null ? null : mapping.documentsOf(level).getBitSet(leaf);
            return (rows, into) -> {
                into.clear();
                for (int first = 0, end; children != null && first < rows.size; first = end) {
                    int parent = rows.docs[first];
                    for (end = first + 1; end < rows.size && rows.docs[end] == parent; ) {
                        end++;
                    }
                    int start = parent == 0 ? 0 : parents.prevSetBit(parent - 1) + 1;
                    for (int child = children.nextSetBit(start);
                            child < parent;
                            child = children.nextSetBit(child + 1)) {
                        for (int row = first; row < end; row++) {
                            into.add(child, rows.buckets[row], 0);
                        }
                    }
                }
            };
        };
    }
}
