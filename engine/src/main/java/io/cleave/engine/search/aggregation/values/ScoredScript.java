package io.cleave.engine.search.aggregation.values;

import io.cleave.engine.schema.mapping.DocumentScript;
import io.cleave.engine.script.Script;
import io.cleave.engine.script.runtime.Scriptable;
import io.cleave.engine.search.aggregation.tree.Scope;
import io.cleave.engine.search.segment.Searcher;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.Scorer;
import org.jspecify.annotations.Nullable;

/** A script that may read the score of its document. Aggregations are fed without scores, so this follows the query itself. */
public class ScoredScript extends DocumentScript {
    private final Searcher.@Nullable Prepared scoring;
    private @Nullable Scorer scorer;
    private @Nullable LeafReaderContext leaf;
    private int doc;

    public ScoredScript(Script script, Class<? extends ScoredScript> kind, Scope scope) throws IOException {
        super(script, scope.context().mapping());
        scoring = script.uses(kind, "_score") ? scope.searcher().prepare(scope.matches(), ScoreMode.COMPLETE) : null;
    }

    public final void moveTo(LeafReaderContext segment, int document) throws IOException {
        if (scoring != null && (!segment.equals(leaf) || document < doc)) {
            scorer = scoring.scorer(segment);
        }
        leaf = segment;
        doc = document;
        moveTo(segment.reader(), document);
    }

    @Scriptable(variable = "_score")
    final double score() {
        try {
            return scorer != null && (scorer.docID() < doc ? scorer.iterator().advance(doc) : scorer.docID()) == doc
                    ? scorer.score()
                    : 0;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
