package io.cleave.engine.search.nearest;

import io.cleave.engine.schema.vector.Vector;
import io.cleave.engine.schema.vector.VectorSpace;
import java.io.IOException;
import org.apache.lucene.index.KnnVectorValues;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.util.Bits;
import org.jspecify.annotations.Nullable;

/**
 * The exact scores of a field's vectors against one.
 *
 * @param least no vector with a lower score is a neighbour
 */
public record Closeness(String field, VectorSpace space, Vector target, float least) {
    /** Null if the segment has no vectors. */
    public @Nullable Cursor in(LeafReader segment) throws IOException {
        KnnVectorValues values = Vector.valuesIn(segment, field);
        return values == null ? null : new Cursor(values);
    }

    /** The scores in one segment. Documents must be asked for in order. */
    public final class Cursor {
        private final KnnVectorValues values;
        private final KnnVectorValues.DocIndexIterator documents;

        private Cursor(KnnVectorValues values) {
            this.values = values;
            documents = values.iterator();
        }

        /** The score of a document, or -1 if it has no vector or is too far. */
        public float scoreOf(int doc) throws IOException {
            if ((documents.docID() < doc ? documents.advance(doc) : documents.docID()) != doc) {
                return -1;
            }
            float score = space.score(target, Vector.at(values, documents.index()));
            return score >= least ? score : -1;
        }

        @Nullable
        ScoreDoc bestBetween(int first, int last, @Nullable Bits allowed) throws IOException {
            ScoreDoc best = null;
            for (int doc = first; doc <= last; doc++) {
                float score = allowed == null || allowed.get(doc) ? scoreOf(doc) : -1;
                best = score > (best == null ? -1 : best.score) ? new ScoreDoc(doc, score) : best;
            }
            return best;
        }
    }
}
