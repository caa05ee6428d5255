package io.cleave.engine.schema.mapping;

import java.io.IOException;
import org.apache.lucene.index.SortedSetDocValues;
import org.apache.lucene.util.ArrayUtil;

/** Doc values whose ordinals are worked out for one document at a time. */
abstract class ComputedTerms extends SortedSetDocValues {
    private long[] ordinals = new long[1];
    private int count;
    private int next;
    private int doc = -1;

    /** Calls {@link #add} for each of the document's ordinals, ascending. */
    abstract void read(int doc) throws IOException;

    /** The first document from this one on that may have values. */
    abstract int candidateFrom(int doc) throws IOException;

    final void add(long ordinal) {
        ordinals = ArrayUtil.grow(ordinals, count + 1);
        ordinals[count++] = ordinal;
    }

    @Override
    public final boolean advanceExact(int target) throws IOException {
        if (target != doc) {
            doc = target;
            count = 0;
            read(target);
        }
        next = 0;
        return count > 0;
    }

    @Override
    public final int advance(int target) throws IOException {
        int candidate = candidateFrom(target);
        while (candidate != NO_MORE_DOCS && !advanceExact(candidate)) {
            candidate = candidateFrom(candidate + 1);
        }
        doc = candidate;
        return doc;
    }

    @Override
    public final int nextDoc() throws IOException {
        return advance(doc + 1);
    }

    @Override
    public final int docID() {
        return doc;
    }

    @Override
    public final long nextOrd() {
        return ordinals[next++];
    }

    @Override
    public final int docValueCount() {
        return count;
    }

    @Override
    public final long cost() {
        return getValueCount();
    }
}
