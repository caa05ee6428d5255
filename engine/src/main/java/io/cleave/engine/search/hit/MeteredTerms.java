package io.cleave.engine.search.hit;

import io.cleave.engine.support.memory.MemoryAccount;
import java.io.IOException;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.FieldComparator;
import org.apache.lucene.search.FieldComparatorSource;
import org.apache.lucene.search.LeafFieldComparator;
import org.apache.lucene.search.Pruning;
import org.apache.lucene.search.Scorable;
import org.apache.lucene.search.SortField;
import org.apache.lucene.util.BytesRef;

/** Charges the terms that a sort on a keyword keeps, which Lucene copies into a slot for each hit. */
final class MeteredTerms extends FieldComparatorSource {
    /** Fewer hits cannot hold much, and are spared the detour. */
    private static final int MANY_HITS = 32;

    private static final int SLOT_BYTES = 64;

    private final SortField inner;
    private final MemoryAccount account = MemoryAccount.current();

    private MeteredTerms(SortField inner) {
        this.inner = inner;
    }

    static SortField sortField(SortKey key, int hits) {
        SortField plain = key.sortField();
        return key instanceof SortKey.Bytes && hits > MANY_HITS
                ? new SortField(plain.getField(), new MeteredTerms(plain), plain.getReverse())
                : plain;
    }

    @Override
    public FieldComparator<?> newComparator(String field, int hits, Pruning pruning, boolean reversed) {
        return new Slots<>(inner.getComparator(hits, pruning), new int[hits]);
    }

    private final class Slots<T> extends ForwardingComparator<T> {
        private final FieldComparator<T> terms;
        private final int[] charged;

        Slots(FieldComparator<T> terms, int[] charged) {
            super(terms);
            this.terms = terms;
            this.charged = charged;
        }

        @Override
        public LeafFieldComparator getLeafComparator(LeafReaderContext leaf) throws IOException {
            LeafFieldComparator segment = terms.getLeafComparator(leaf);
            return new LeafFieldComparator() {
                @Override
                public void copy(int slot, int doc) throws IOException {
                    segment.copy(slot, doc);
                    if (terms.value(slot) instanceof BytesRef term && term.length > charged[slot]) {
                        // The hit gets a copy of its own.
                        account.charge(2L * (term.length - charged[slot]) + (charged[slot] == 0 ? SLOT_BYTES : 0));
                        charged[slot] = term.length;
                    }
                }

                @Override
                public void setBottom(int slot) throws IOException {
                    segment.setBottom(slot);
                }

                @Override
                public int compareBottom(int doc) throws IOException {
                    return segment.compareBottom(doc);
                }

                @Override
                public int compareTop(int doc) throws IOException {
                    return segment.compareTop(doc);
                }

                @Override
                public void setScorer(Scorable scores) throws IOException {
                    segment.setScorer(scores);
                }

                @Override
                public DocIdSetIterator competitiveIterator() throws IOException {
                    return segment.competitiveIterator();
                }

                @Override
                public void setHitsThresholdReached() throws IOException {
                    segment.setHitsThresholdReached();
                }
            };
        }
    }
}
