package io.cleave.engine.search.aggregation.terms;

import io.cleave.engine.search.aggregation.tree.Aggregation;
import io.cleave.engine.search.aggregation.tree.Aggregations;
import io.cleave.engine.search.aggregation.tree.Bucket;
import io.cleave.engine.search.aggregation.tree.BucketTable;
import io.cleave.engine.search.aggregation.tree.Reduced;
import io.cleave.engine.search.aggregation.tree.Reducing;
import io.cleave.engine.search.aggregation.tree.Scope;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.engine.search.aggregation.values.Series;
import io.cleave.engine.search.segment.Keys;
import io.cleave.engine.search.segment.Rows;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.lucene.index.LeafReaderContext;

/** An aggregation that picks its buckets only once it has the exact counts of all terms, from all nodes. */
abstract class AllTerms implements Aggregation {
    private final Aggregations children;

    AllTerms(Spec spec) {
        children = spec.children();
    }

    abstract TermKeys keys();

    /** Whether a node reports a term that it has this often. */
    abstract boolean reports(Object key, long count);

    /** Whether a term that has been counted this often can still be shown, and so needs its aggregations. */
    boolean mayShow(long count) {
        return true;
    }

    /** The {@code documents} are those that it was given, with or without a term. */
    abstract Reduced pick(Collection<Bucket> buckets, long documents, Reducing reducing);

    @Override
    public Aggregator start(Scope scope) throws IOException {
        return start(scope, keys().open(scope), new BucketTable(scope.searchMemory()));
    }

    final Aggregator start(Scope scope, Series series, BucketTable table) throws IOException {
        Aggregator inner = children.start(scope);
        Rows rows = scope.newRows();
        return new Aggregator() {
            private long[] documents = new long[1];

            @Override
            public Sink open(LeafReaderContext leaf) throws IOException {
                Sink counting = table.counting(series.open(leaf), rows, inner.open(leaf));
                return matches -> {
                    for (int row = 0; row < matches.size; row++) {
                        documents = scope.searchMemory().grow(documents, matches.buckets[row] + 1);
                        documents[matches.buckets[row]]++;
                    }
                    counting.accept(matches);
                };
            }

            @Override
            public void write(int parent, WireWriter out) throws IOException {
                out.writeNumber(parent < documents.length ? documents[parent] : 0);
                for (int bucket : table.within(parent)) {
                    Object key = series.key(table.key(bucket));
                    if (reports(key, table.count(bucket))) {
                        Keys.write(out, key);
                        out.writeBoolean(mayShow(table.count(bucket)));
                        if (mayShow(table.count(bucket))) {
                            inner.write(bucket, out.writeNumber(table.count(bucket)));
                        }
                    }
                }
                Keys.write(out, null);
            }
        };
    }

    @Override
    public final Result newResult() {
        Map<Object, Bucket> buckets = new HashMap<>();
        Set<Object> ruledOut = new HashSet<>();
        return new Result() {
            private long documents;

            @Override
            public void merge(WireReader in) {
                documents += in.readNumber();
                for (Object read; (read = Keys.read(in)) != null; ) {
                    Object key = keys().widen(read);
                    if (in.readBoolean()) {
                        buckets.computeIfAbsent(key, _ -> new Bucket(key, children))
                                .merge(in);
                    } else if (ruledOut.add(key)) {
                        MemoryAccount.current().charge(64);
                    }
                }
                buckets.keySet().removeAll(ruledOut);
            }

            @Override
            public void write(WireWriter out) {
                out.writeNumber(documents);
                buckets.forEach((key, bucket) -> {
                    Keys.write(out, key);
                    bucket.write(out.writeBoolean(true));
                });
                for (Object key : ruledOut) {
                    Keys.write(out, key);
                    out.writeBoolean(false);
                }
                Keys.write(out, null);
            }

            @Override
            public Reduced reduce(Reducing reducing) {
                return pick(buckets.values(), documents, reducing);
            }
        };
    }
}
