package io.cleave.node.aggregation;

import io.cleave.node.dsl.Options;
import io.cleave.node.hit.Fetcher;
import io.cleave.node.hit.Hit;
import io.cleave.node.hit.HitContent;
import io.cleave.node.hit.Order;
import io.cleave.node.hit.Ranking;
import io.cleave.node.mapping.Mapping;
import io.cleave.node.segment.Searcher;
import io.cleave.node.wire.WireReader;
import io.cleave.node.wire.WireWriter;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.MatchAllDocsQuery;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.Scorer;

/** The best documents of each bucket. */
final class TopHits implements Aggregation {
    private final Order order;
    private final HitContent content;
    private final int from;
    private final int size;
    private final boolean tracksScores;

    TopHits(Spec spec) {
        Options options = spec.options();
        order = Order.parse(options.list("sort"));
        content = HitContent.parse(options);
        from = options.integer("from", 0, 0, Integer.MAX_VALUE);
        size = options.integer("size", 3, 1, Integer.MAX_VALUE);
        tracksScores = options.flag("track_scores", false);
        for (Mapping mapping : spec.mappings()) {
            int limit = mapping.limit("index.max_inner_result_window", 100);
            if ((long) from + size > limit) {
                throw Options.illegal(
                        "Top hits result window is too large, from + size must be less than or equal to: [%d]. This limit can be set by changing the [index.max_inner_result_window] index level setting."
                                .formatted(limit));
            }
        }
    }

    @Override
    public String typeName() {
        return "top_hits";
    }

    private static final class Best {
        final PriorityQueue<Hit> worstFirst;
        long count;

        Best(Order order) {
            worstFirst = new PriorityQueue<>(order.reversed());
        }
    }

    @Override
    public Aggregator start(Scope scope) throws IOException {
        if (scope.level().nested()) {
            throw Options.illegal("[top_hits] is not supported within a nested aggregation");
        }
        Ranking ranking = new Ranking(order, scope.context(), scope.searcher());
        Fetcher fetcher =
                new Fetcher(content, ranking, null, scope.query(), scope.context(), scope.searcher(), scope.budget());
        // Aggregations are fed without scores, so this follows the query on its own.
        Searcher.Prepared scoring = scope.searcher()
                .prepare(ranking.needsScores() ? scope.query() : MatchAllDocsQuery.INSTANCE, ScoreMode.COMPLETE);
        Map<Integer, Best> buckets = new HashMap<>();
        return new Aggregator() {
            @Override
            public Sink open(LeafReaderContext leaf) throws IOException {
                Scorer scorer = scoring.scorer(leaf);
                if (scorer == null) {
                    return _ -> {};
                }
                DocIdSetIterator matches = scorer.iterator();
                Ranking.HitReader reader = ranking.reader(leaf, scorer);
                return rows -> {
                    Hit hit = null;
                    for (int row = 0; row < rows.size; row++) {
                        if (hit == null || matches.docID() < rows.docs[row]) {
                            matches.advance(rows.docs[row]);
                            hit = reader.read(rows.docs[row], null);
                        }
                        offer(buckets.computeIfAbsent(rows.buckets[row], _ -> new Best(order)), hit);
                    }
                };
            }

            private void offer(Best best, Hit hit) {
                best.count++;
                if (best.worstFirst.size() < from + size) {
                    scope.budget().charge(256);
                    best.worstFirst.add(hit);
                } else if (order.compare(hit, best.worstFirst.element()) < 0) {
                    best.worstFirst.poll();
                    best.worstFirst.add(hit);
                }
            }

            @Override
            public void write(int bucket, WireWriter out) throws IOException {
                Best best = buckets.getOrDefault(bucket, new Best(order));
                List<Hit> hits = best.worstFirst.stream().sorted(order).toList();
                out.writeNumber(best.count)
                        .writeList(
                                fetcher.fetch(
                                        tracksScores && !ranking.needsScores()
                                                ? ranking.scored(hits, scope.query())
                                                : hits),
                                Hit.CODEC::write);
            }
        };
    }

    @Override
    public Result newResult() {
        return new Result() {
            private List<Hit> hits = List.of();
            private long count;

            @Override
            public void merge(WireReader in) {
                count += in.readNumber();
                hits = order.merge(hits, in.readList(Hit.CODEC::read), from + size, false);
            }

            @Override
            public void write(WireWriter out) {
                out.writeNumber(count).writeList(hits, Hit.CODEC::write);
            }

            @Override
            public void render(Rendering out) {
                out.json.writeObjectPropertyStart("hits");
                Hit.writeTotal(out.json, count, Integer.MAX_VALUE, out.totalsAsNumbers);
                float maxScore = !order.isByScoreAlone() && !tracksScores
                        ? Float.NaN
                        : (float) hits.stream().mapToDouble(Hit::score).max().orElse(Double.NaN);
                Hit.writeAll(out.json, maxScore, hits.subList(Math.min(from, hits.size()), hits.size()));
                out.json.writeEndObject();
            }
        };
    }
}
