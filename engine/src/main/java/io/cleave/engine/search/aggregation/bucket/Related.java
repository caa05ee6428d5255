package io.cleave.engine.search.aggregation.bucket;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.schema.mapping.Joining;
import io.cleave.engine.search.aggregation.tree.Scope;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.engine.search.query.Relatives;
import io.cleave.engine.search.segment.Rows;
import io.cleave.engine.search.segment.SearchMemory;
import io.cleave.engine.search.segment.Searcher;
import io.cleave.engine.search.segment.View;
import io.cleave.engine.support.wire.WireWriter;
import java.io.IOException;
import java.util.Arrays;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.MatchNoDocsQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.util.Bits;
import org.apache.lucene.util.IntsRef;

/** One bucket, of the {@code children} or the {@code parent} of the documents. They may be in any segment, so they are found afterwards. */
public final class Related extends FixedBuckets {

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
        Placed found = new Placed(scope.searchMemory());
        return new Aggregator() {
            @Override
            public Sink open(LeafReaderContext leaf) throws IOException {
                Bits isOrigin = origins.matches(leaf);
                return rows -> {
                    for (int row = 0; row < rows.size; row++) {
                        if (isOrigin.get(rows.docs[row])) {
                            found.add(leaf.docBase + rows.docs[row], rows.buckets[row]);
                        }
                    }
                };
            }

            @Override
            public void write(int bucket, WireWriter out) throws IOException {
                if (found.size > 0) {
                    replay(inner(scope), follow(found, requireNonNull(relatives), scope), related);
                    found.size = 0;
                }
                related.write(bucket, out);
            }
        };
    }

    private Placed follow(Placed origins, Relatives relatives, Scope scope) throws IOException {
        origins.sort();
        Placed found = new Placed(scope.searchMemory());
        View view = scope.searcher().view();
        int[] docs = scope.searchMemory().grow(new int[0], origins.size);
        for (int core = 0, next = 0; core < view.searched().size(); core++) {
            int first = next;
            int base = view.startOf(core);
            for (; next < origins.size && origins.doc(next) < view.startOf(core + 1); next++) {
                docs[next - first] = origins.doc(next) - base;
            }
            relatives.follow(
                    view.searched().get(core),
                    new IntsRef(docs, 0, next - first),
                    toChildren,
                    (origin, relative) -> found.add(base + relative, origins.bucket(first + origin)));
        }
        return found;
    }

    /** A parent counts once in a bucket, however many of its children are there. */
    private static void replay(Scope scope, Placed relatives, Aggregator related) throws IOException {
        relatives.sort();
        Searcher.Prepared wanted = scope.searcher().prepare(scope.query(), ScoreMode.COMPLETE_NO_SCORES);
        Rows rows = scope.newRows();
        for (int next = 0; next < relatives.size; ) {
            LeafReaderContext leaf = scope.searcher().view().leafOf(relatives.doc(next));
            Bits matches = wanted.liveMatches(leaf);
            rows.clear();
            for (; next < relatives.size && relatives.doc(next) - leaf.docBase < matches.length(); next++) {
                int doc = relatives.doc(next) - leaf.docBase;
                if (matches.get(doc) && (next == 0 || relatives.pairs[next] != relatives.pairs[next - 1])) {
                    rows.add(doc, relatives.bucket(next), 0);
                }
            }
            related.open(leaf).accept(rows);
        }
    }

    /** Documents, numbered across the view, each with a bucket. */
    private static final class Placed {
        private final SearchMemory memory;
        private long[] pairs = new long[0];
        private int size;

        Placed(SearchMemory memory) {
            this.memory = memory;
        }

        void add(int doc, int bucket) {
            pairs = memory.grow(pairs, size + 1);
            pairs[size++] = ((long) doc << Integer.SIZE) | bucket;
        }

        void sort() {
            Arrays.sort(pairs, 0, size);
        }

        int doc(int place) {
            return (int) (pairs[place] >>> Integer.SIZE);
        }

        int bucket(int place) {
            return (int) pairs[place];
        }
    }
}
