package io.cleave.engine.search.aggregation.bucket;

import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.search.aggregation.tree.BucketTable;
import io.cleave.engine.search.aggregation.tree.PerBucket;
import io.cleave.engine.search.aggregation.tree.Scope;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.engine.search.aggregation.values.Series;
import io.cleave.engine.search.aggregation.values.Values;
import io.cleave.engine.search.segment.Column;
import io.cleave.engine.search.segment.Rows;
import io.cleave.engine.search.segment.Searcher;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.wire.WireWriter;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.Scorer;
import org.jspecify.annotations.Nullable;

/** One bucket, of the best matches of each node. A diversified one takes only so many that share a value. */
public final class Sampler extends FixedBuckets {
    private static final int BYTES_PER_MATCH = 48;

    private final int size;
    private final @Nullable Values diversity;
    private final int perValue;

    /** Documents are numbered across the view. */
    private record Match(int doc, float score, int bucket) {
        static final Comparator<Match> BEST_FIRST =
                Comparator.comparingDouble(Match::score).reversed().thenComparingInt(Match::doc);
    }

    public Sampler(Spec spec) {
        super(spec);
        size = spec.options().integer("shard_size", 100, 1, Integer.MAX_VALUE);
        diversity = spec.type().equals("sampler") ? null : Values.parse(spec, "string");
        perValue = diversity == null ? size : spec.options().integer("max_docs_per_value", 1, 1, Integer.MAX_VALUE);
        spec.options().acceptHints("execution_hint");
    }

    @Override
    Splitter splitter(Scope scope) {
        return _ -> FixedBuckets::keepAll;
    }

    @Override
    public Aggregator start(Scope scope) throws IOException {
        Aggregator sampled = super.start(scope);
        Searcher.Prepared scoring = scope.searcher().prepare(scope.matches(), ScoreMode.COMPLETE);
        Series values = (diversity == null ? new Values(null, ValueFormat.WHOLE, 0L, ZoneOffset.UTC, null) : diversity)
                .open(scope);
        BucketTable groups = new BucketTable(scope.searchMemory());
        PerBucket<PriorityQueue<Match>> best =
                new PerBucket<>(scope, 128, () -> new PriorityQueue<>(Match.BEST_FIRST.reversed()));
        Rows read = scope.newRows();
        return new Aggregator() {
            private boolean replayed;

            @Override
            public Sink open(LeafReaderContext leaf) throws IOException {
                Scorer scorer = scoring.scorer(leaf);
                Column.Cursor cursor = values.open(leaf);
                return rows -> {
                    cursor.read(rows, read);
                    for (int row = 0, next = 0; row < rows.size; row++) {
                        int doc = rows.docs[row];
                        boolean hasValue =
                                next < read.size && read.docs[next] == doc && read.buckets[next] == rows.buckets[row];
                        if (hasValue && read.endOfRun(next) > next + 1) {
                            throw Options.illegal("Sample diversifying key must be a single valued-field");
                        }
                        boolean matches = scorer != null
                                && (scorer.docID() < doc ? scorer.iterator().advance(doc) : scorer.docID()) == doc;
                        PriorityQueue<Match> group = best.get(
                                groups.bucket(rows.buckets[row], hasValue ? read.values[next++] : Long.MIN_VALUE));
                        offer(
                                group,
                                new Match(
                                        leaf.docBase + doc,
                                        scorer != null && matches ? scorer.score() : 0,
                                        rows.buckets[row]));
                    }
                };
            }

            private void offer(PriorityQueue<Match> group, Match match) {
                if (group.size() < Math.min(size, perValue)) {
                    scope.searchMemory().charge(BYTES_PER_MATCH);
                    group.add(match);
                } else if (match.score > group.element().score) {
                    group.remove();
                    group.add(match);
                }
            }

            @Override
            public void write(int bucket, WireWriter out) throws IOException {
                if (!replayed) {
                    replayed = true;
                    replay(IntStream.range(0, best.size())
                            .boxed()
                            .flatMap(group -> best.get(group).stream())
                            .collect(Collectors.groupingBy(Match::bucket))
                            .values()
                            .stream()
                            .flatMap(matches ->
                                    matches.stream().sorted(Match.BEST_FIRST).limit(size))
                            .sorted(Comparator.comparingInt(Match::doc))
                            .toList());
                }
                sampled.write(bucket, out);
            }

            private void replay(List<Match> matches) throws IOException {
                for (int next = 0; next < matches.size(); ) {
                    LeafReaderContext leaf = scope.searcher().view().leafOf(matches.get(next).doc);
                    for (read.clear();
                            next < matches.size()
                                    && matches.get(next).doc - leaf.docBase
                                            < leaf.reader().maxDoc();
                            next++) {
                        read.add(matches.get(next).doc - leaf.docBase, matches.get(next).bucket, 0);
                    }
                    sampled.open(leaf).accept(read);
                }
            }
        };
    }
}
