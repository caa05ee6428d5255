package io.cleave.engine.search.aggregation.terms;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.search.aggregation.tree.Aggregation;
import io.cleave.engine.search.aggregation.tree.Batches;
import io.cleave.engine.search.aggregation.tree.BucketTable;
import io.cleave.engine.search.aggregation.tree.Reduced;
import io.cleave.engine.search.aggregation.tree.Reducing;
import io.cleave.engine.search.aggregation.tree.Scope;
import io.cleave.engine.search.aggregation.values.Series;
import io.cleave.engine.search.query.QueryContext;
import io.cleave.engine.search.segment.Keys;
import io.cleave.engine.search.segment.Rows;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.Query;
import org.jspecify.annotations.Nullable;

/**
 * How many of all the documents that a search may see have each term. It is an aggregation that no answer shows.
 *
 * <p>A term that matches on one node may be only in the background of another, so each node reports all its terms. One
 * that has too many reports those of its own matches.
 */
final class Background implements Aggregation {
    static final int MAX_TERMS = 50_000;

    /** Takes a term and its count. */
    @FunctionalInterface
    interface Counter {
        void add(Object key, long count);
    }

    private record Foreground(Scope scope, Series series, BucketTable table) {}

    private final TermKeys keys;
    private final @Nullable Object filter;
    private @Nullable Foreground foreground;

    Background(TermKeys keys, @Nullable Object filter) {
        this.keys = keys;
        this.filter = filter;
    }

    /** On a node, learns where the matches are counted. */
    void follow(Scope scope, Series series, BucketTable table) {
        foreground = new Foreground(scope, series, table);
    }

    @Override
    public String typeName() {
        return "background";
    }

    @Override
    public Aggregator start(Scope root) {
        return new Aggregator() {
            @Override
            public Sink open(LeafReaderContext leaf) {
                return _ -> {};
            }

            @Override
            public void write(int bucket, WireWriter out) throws IOException {
                Foreground matches = requireNonNull(foreground);
                Scope scope = matches.scope;
                Query all = filter == null
                        ? scope.everything()
                        : QueryContext.filtered(
                                scope.everything(), scope.context().buildWithin(scope.level(), filter));
                Set<Object> matched = new HashSet<>();
                for (int known = 0; known < matches.table.size(); known++) {
                    scope.searchMemory().charge(matched.add(matches.series.key(matches.table.key(known))) ? 96 : 0);
                }
                Counts counts = new Counts();
                counts.documents = keys instanceof AnalysedText text
                        ? text.count(scope, all, matched, counts::add)
                        : count(scope, all, matches.series, matched, counts::add);
                counts.write(out);
            }
        };
    }

    private static long count(Scope scope, Query all, Series series, Set<Object> matched, Counter counter)
            throws IOException {
        BucketTable table = new BucketTable(scope.searchMemory());
        Rows rows = scope.newRows();
        long documents = Batches.feed(
                scope,
                all,
                leaf -> table.counting(series.open(leaf), rows, _ -> {}),
                leaf -> series.countAll(leaf, value -> value, table::add));
        for (int bucket = 0; bucket < table.size(); bucket++) {
            Object key = series.key(table.key(bucket));
            if (table.size() <= MAX_TERMS || matched.contains(key)) {
                counter.add(key, table.count(bucket));
            }
        }
        return documents;
    }

    @Override
    public Result newResult() {
        return new Counts();
    }

    final class Counts implements Result {
        private final Map<Object, Long> counts = new HashMap<>();
        private long documents;

        private void add(Object key, long count) {
            MemoryAccount.current().charge(counts.containsKey(key) ? 0 : 128);
            counts.merge(key, count, Long::sum);
        }

        long of(Object key) {
            return counts.getOrDefault(key, 0L);
        }

        long documents() {
            return documents;
        }

        @Override
        public void merge(WireReader in) {
            documents += in.readNumber();
            for (int left = in.readIntNumber(); left > 0; left--) {
                add(keys.widen(requireNonNull(Keys.read(in))), in.readNumber());
            }
        }

        @Override
        public void write(WireWriter out) {
            out.writeNumber(documents).writeNumber(counts.size());
            counts.forEach((key, count) -> {
                Keys.write(out, key);
                out.writeNumber(count);
            });
        }

        @Override
        public Reduced reduce(Reducing reducing) {
            throw new IllegalStateException("no answer shows a background");
        }
    }
}
