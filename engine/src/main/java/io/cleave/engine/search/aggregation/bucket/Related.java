package io.cleave.engine.search.aggregation.bucket;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.schema.format.Key;
import io.cleave.engine.schema.mapping.Joining;
import io.cleave.engine.search.aggregation.tree.Batches;
import io.cleave.engine.search.aggregation.tree.Scope;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.engine.search.query.QueryContext;
import io.cleave.engine.search.query.Relatives;
import io.cleave.engine.search.segment.Rows;
import io.cleave.engine.search.segment.Searcher;
import io.cleave.engine.support.wire.WireWriter;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.MatchNoDocsQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.util.Bits;

/** One bucket, of the {@code children} or the {@code parent} of the documents. They may be in any segment, so they are found afterwards. */
public final class Related extends FixedBuckets {
    private static final int BYTES_PER_PAIR = 256;

    private final String childType;
    private final boolean toChildren;

    public Related(Spec spec) {
        super(spec);
        childType = spec.options().requiredString("type");
        toChildren = spec.type().equals("children");
    }

    /** The documents of one end of the relation. */
    private Query documents(Scope scope, boolean children) {
        Joining join = scope.context().mapping().join();
        String parent = join == null ? null : join.parentOf(childType);
        return join == null || parent == null
                ? MatchNoDocsQuery.INSTANCE
                : join.documentsOf(children ? childType : parent);
    }

    @Override
    Scope inner(Scope scope) {
        return scope.over(scope.context().confine(documents(scope, toChildren)));
    }

    @Override
    Splitter splitter(Scope scope) {
        return _ -> FixedBuckets::keepAll;
    }

    @Override
    public Aggregator start(Scope scope) throws IOException {
        Aggregator related = super.start(scope);
        Joining join = scope.context().mapping().join();
        String parent = join == null ? null : join.parentOf(childType);
        Relatives relatives = join == null || parent == null ? null : new Relatives(join, parent);
        Searcher.Prepared origins =
                scope.searcher().prepare(documents(scope, !toChildren), ScoreMode.COMPLETE_NO_SCORES);
        Map<Key, Set<Integer>> buckets = new HashMap<>();
        return new Aggregator() {
            @Override
            public Sink open(LeafReaderContext leaf) throws IOException {
                if (relatives == null) {
                    return _ -> {};
                }
                Bits isOrigin = origins.matches(leaf);
                Relatives.ParentKeys keys = toChildren ? Relatives.own(leaf.reader()) : relatives.named(leaf.reader());
                return rows -> {
                    for (int row = 0; row < rows.size; row++) {
                        Key key = isOrigin.get(rows.docs[row]) ? keys.of(rows.docs[row]) : null;
                        if (key != null
                                && buckets.computeIfAbsent(key, _ -> new TreeSet<>())
                                        .add(rows.buckets[row])) {
                            scope.searchMemory()
                                    .charge(BYTES_PER_PAIR + 2L * key.id().length());
                        }
                    }
                };
            }

            @Override
            public void write(int bucket, WireWriter out) throws IOException {
                if (!buckets.isEmpty()) {
                    replay(inner(scope), requireNonNull(relatives), buckets, related);
                    buckets.clear();
                }
                related.write(bucket, out);
            }
        };
    }

    private void replay(Scope scope, Relatives relatives, Map<Key, Set<Integer>> buckets, Aggregator related)
            throws IOException {
        Rows placed = scope.newRows();
        Batches.feed(
                scope,
                QueryContext.filtered(scope.query(), relatives.candidates(buckets.keySet(), toChildren)),
                leaf -> {
                    Relatives.ParentKeys keys =
                            toChildren ? relatives.named(leaf.reader()) : Relatives.own(leaf.reader());
                    Sink sink = related.open(leaf);
                    return rows -> {
                        placed.clear();
                        for (int row = 0; row < rows.size; row++) {
                            for (int bucket : buckets.getOrDefault(keys.of(rows.docs[row]), Set.of())) {
                                placed.add(rows.docs[row], bucket, 0);
                            }
                        }
                        sink.accept(placed);
                    };
                },
                _ -> null);
    }
}
