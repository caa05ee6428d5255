package io.cleave.engine.search.segment;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.Scorer;
import org.apache.lucene.search.TwoPhaseIterator;
import org.apache.lucene.util.Bits;
import org.apache.lucene.util.FixedBitSet;
import org.jspecify.annotations.Nullable;

/** Whether a scorer matches, for documents that are asked about in order. */
final class ForwardBits implements Bits {
    // After a run of documents that are near each other, it pays to read a window of matches at once.
    private static final int NEAR = 32;
    private static final int RUN = 4;
    private static final int WINDOW = 4096;

    private final @Nullable TwoPhaseIterator check;
    private final DocIdSetIterator candidates;
    private final int length;
    private int asked = -1;
    private boolean matched;
    private int nearby;
    private @Nullable FixedBitSet window;
    private int windowStart;
    private int windowEnd;

    ForwardBits(Scorer scorer, int length) {
        this.check = scorer.twoPhaseIterator();
        this.candidates = check == null ? scorer.iterator() : check.approximation();
        this.length = length;
    }

    @Override
    public boolean get(int doc) {
        try {
            if (doc < windowEnd) {
                return requireNonNull(window).get(doc - windowStart);
            }
            if (doc != asked) {
                nearby = doc - asked <= NEAR ? nearby + 1 : 0;
                asked = doc;
                matched = (candidates.docID() < doc ? candidates.advance(doc) : candidates.docID()) == doc
                        && (check == null || check.matches());
                if (nearby >= RUN && check == null) {
                    readWindow(doc);
                }
            }
            return matched;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private void readWindow(int start) throws IOException {
        window = window == null ? new FixedBitSet(WINDOW) : window;
        window.clear();
        windowStart = start;
        windowEnd = start + Math.min(WINDOW, length - start);
        candidates.intoBitSet(windowEnd, window, start);
    }

    @Override
    public int length() {
        return length;
    }
}
