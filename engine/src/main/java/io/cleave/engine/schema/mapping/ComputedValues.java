package io.cleave.engine.schema.mapping;

import java.io.IOException;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.FilterLeafReader;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.SortedDocValues;
import org.apache.lucene.index.SortedSetDocValues;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.IOSupplier;
import org.jspecify.annotations.Nullable;

/** A segment in which one field has doc values that are computed, and not stored. */
public abstract class ComputedValues extends FilterLeafReader {
    protected ComputedValues(LeafReader segment) {
        super(segment);
    }

    /** Gives every document the same term, or none if it is null. */
    public static LeafReader constant(LeafReader segment, @Nullable BytesRef term) {
        return terms(
                segment,
                () -> term == null
                        ? DocValues.emptySortedSet()
                        : DocValues.singleton(new Constant(term, segment.maxDoc())));
    }

    public static LeafReader terms(LeafReader segment, IOSupplier<SortedSetDocValues> values) {
        return new ComputedValues(segment) {
            @Override
            public SortedSetDocValues getSortedSetDocValues(String field) throws IOException {
                return values.get();
            }
        };
    }

    /** Null, since the same name may have other values in the next search. */
    @Override
    public @Nullable CacheHelper getCoreCacheHelper() {
        return null;
    }

    @Override
    public @Nullable CacheHelper getReaderCacheHelper() {
        return null;
    }

    private static final class Constant extends SortedDocValues {
        private final BytesRef term;
        private final int maxDoc;
        private int doc = -1;

        Constant(BytesRef term, int maxDoc) {
            this.term = term;
            this.maxDoc = maxDoc;
        }

        @Override
        public int ordValue() {
            return 0;
        }

        @Override
        public BytesRef lookupOrd(int ordinal) {
            return term;
        }

        @Override
        public int getValueCount() {
            return 1;
        }

        @Override
        public boolean advanceExact(int target) {
            doc = target;
            return true;
        }

        @Override
        public int docID() {
            return doc;
        }

        @Override
        public int nextDoc() {
            return advance(doc + 1);
        }

        @Override
        public int advance(int target) {
            doc = target < maxDoc ? target : NO_MORE_DOCS;
            return doc;
        }

        @Override
        public long cost() {
            return maxDoc;
        }
    }
}
