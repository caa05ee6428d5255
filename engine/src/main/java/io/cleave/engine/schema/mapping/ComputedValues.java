package io.cleave.engine.schema.mapping;

import java.io.IOException;
import java.util.function.LongUnaryOperator;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.FilterLeafReader;
import org.apache.lucene.index.FilterSortedNumericDocValues;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.SortedDocValues;
import org.apache.lucene.index.SortedNumericDocValues;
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

    /** Changes each number of a field, by an operator that keeps their order. */
    public static LeafReader numbers(LeafReader segment, String name, LongUnaryOperator change) {
        return numbers(segment, () -> new FilterSortedNumericDocValues(DocValues.getSortedNumeric(segment, name)) {
            @Override
            public long nextValue() throws IOException {
                return change.applyAsLong(in.nextValue());
            }
        });
    }

    public static LeafReader numbers(LeafReader segment, IOSupplier<SortedNumericDocValues> values) {
        return new ComputedValues(segment) {
            @Override
            public SortedNumericDocValues getSortedNumericDocValues(String field) throws IOException {
                return values.get();
            }
        };
    }

    /** Gives a term to each document that has none. */
    public static LeafReader orElse(LeafReader segment, String name, BytesRef missing) {
        return terms(segment, () -> {
            SortedSetDocValues own = DocValues.getSortedSet(segment, name);
            long found = own.lookupTerm(missing);
            long inserted = found < 0 ? -1 - found : Long.MAX_VALUE;
            return new ComputedTerms() {
                @Override
                void read(int doc) throws IOException {
                    if (!own.advanceExact(doc)) {
                        add(found < 0 ? inserted : found);
                        return;
                    }
                    for (int left = own.docValueCount(); left > 0; left--) {
                        long ordinal = own.nextOrd();
                        add(ordinal >= inserted ? ordinal + 1 : ordinal);
                    }
                }

                @Override
                int candidateFrom(int doc) {
                    return doc < segment.maxDoc() ? doc : NO_MORE_DOCS;
                }

                @Override
                public BytesRef lookupOrd(long ordinal) throws IOException {
                    return ordinal == inserted ? missing : own.lookupOrd(ordinal > inserted ? ordinal - 1 : ordinal);
                }

                @Override
                public long getValueCount() {
                    return own.getValueCount() + (found < 0 ? 1 : 0);
                }
            };
        });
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
