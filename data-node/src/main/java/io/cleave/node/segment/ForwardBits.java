package io.cleave.node.segment;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.Scorer;
import org.apache.lucene.search.TwoPhaseIterator;
import org.apache.lucene.util.Bits;
import org.jspecify.annotations.Nullable;

/** Whether a scorer matches, for documents that are asked about in order. */
final class ForwardBits implements Bits {
    private final @Nullable TwoPhaseIterator check;
    private final DocIdSetIterator candidates;
    private final int length;
    private int asked = -1;
    private boolean matched;

    ForwardBits(Scorer scorer, int length) {
        this.check = scorer.twoPhaseIterator();
        this.candidates = check == null ? scorer.iterator() : check.approximation();
        this.length = length;
    }

    @Override
    public boolean get(int doc) {
        try {
            if (doc != asked) {
                asked = doc;
                matched = (candidates.docID() < doc ? candidates.advance(doc) : candidates.docID()) == doc
                        && (check == null || check.matches());
            }
            return matched;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    @Override
    public int length() {
        return length;
    }
}
