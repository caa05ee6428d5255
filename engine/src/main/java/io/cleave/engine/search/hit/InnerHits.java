package io.cleave.engine.search.hit;

import io.cleave.engine.schema.mapping.MappedObject;
import io.cleave.engine.search.query.InnerQuery;
import io.cleave.engine.search.query.QueryContext;
import io.cleave.engine.search.segment.Searcher;
import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.memory.MemoryAccount;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.Scorer;
import org.apache.lucene.search.join.BitSetProducer;
import tools.jackson.databind.util.RawValue;

/** The nested documents, children or parent of a hit that one query matched. */
final class InnerHits {
    private final InnerQuery query;
    private final String name;
    private final HitWindow window;
    private final boolean scores;
    private final Ranking ranking;
    private final Fetcher fetcher;
    private final Searcher.Prepared children;
    private final BitSetProducer parents;

    InnerHits(InnerQuery query, MappedObject parent, QueryContext context, Searcher searcher) throws IOException {
        Options options = Options.of("inner_hits", query.options());
        name = options.string("name", query.name());
        this.query = query;
        window = HitWindow.parse(options, 0, "Inner", List.of(context.mapping()));
        ranking = new Ranking(Order.parse(options.list("sort")), query.level(), context, searcher);
        scores = options.flag("track_scores", false) || ranking.needsScores();
        HitContent content = HitContent.parse(options);
        // The query's own option of that name has already dealt with a path that is not mapped.
        options.acceptHints("ignore_unmapped");
        options.done();
        fetcher = new Fetcher(content, ranking, null, query.children(), query.within(), context, searcher);
        children = searcher.prepare(query.children(), ScoreMode.COMPLETE);
        parents = context.mapping().documentsOf(parent);
    }

    String name() {
        return name;
    }

    /** The parent is a document of the segment. */
    RawValue of(LeafReaderContext leaf, int parent) throws IOException {
        if (query.kinship() != null) {
            Query relatives =
                    QueryContext.filtered(query.children(), query.kinship().relativesOf(leaf.reader(), parent));
            Ranking.Top top = ranking.top(relatives, Math.max(1, window.end()), null, Integer.MAX_VALUE);
            return render(
                    scores && !ranking.needsScores() ? ranking.scored(top.hits(), relatives) : top.hits(),
                    top.matches());
        }
        List<Hit> hits = new ArrayList<>();
        Scorer scorer = children.scorer(leaf);
        if (scorer != null) {
            Ranking.HitReader reader = ranking.reader(leaf, scorer);
            DocIdSetIterator matches = scorer.iterator();
            for (int doc = matches.advance(NestedPlace.firstChild(parents.getBitSet(leaf), parent));
                    doc < parent;
                    doc = matches.nextDoc()) {
                hits.add(reader.read(doc, null).withScore(scores ? scorer.score() : Float.NaN));
                MemoryAccount.current().charge(hits.getLast().bytes());
            }
        }
        hits.sort(ranking.order());
        return render(hits, hits.size());
    }

    private RawValue render(List<Hit> hits, long total) throws IOException {
        float maxScore = (float) hits.stream().mapToDouble(Hit::score).max().orElse(Double.NaN);
        List<Hit> shown = fetcher.fetch(window.of(hits));
        return new RawValue(Json.write(json -> {
                    json.writeStartObject().writeObjectPropertyStart("hits");
                    Hit.writeTotal(json, total, Integer.MAX_VALUE, false);
                    Hit.writeAll(json, maxScore, shown);
                    json.writeEndObject().writeEndObject();
                })
                .utf8ToString());
    }
}
