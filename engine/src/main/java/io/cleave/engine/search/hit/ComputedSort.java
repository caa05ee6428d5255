package io.cleave.engine.search.hit;

import java.io.IOException;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.FieldComparator;
import org.apache.lucene.search.FieldComparatorSource;
import org.apache.lucene.search.LeafFieldComparator;
import org.apache.lucene.search.Pruning;
import org.apache.lucene.search.SortField;

/** Lets Lucene's own comparators sort on a field whose doc values are computed. */
final class ComputedSort extends FieldComparatorSource {
    private final SortValues values;
    private final SortField plain;

    private ComputedSort(SortValues values, SortField plain) {
        this.values = values;
        this.plain = plain;
    }

    static SortField of(SortValues values, SortField plain) {
        return values.computed() == null
                ? plain
                : new SortField(values.name(), new ComputedSort(values, plain), plain.getReverse());
    }

    @Override
    public FieldComparator<?> newComparator(String name, int hits, Pruning pruning, boolean reversed) {
        return reading(plain.getComparator(hits, Pruning.NONE));
    }

    private <T> FieldComparator<T> reading(FieldComparator<T> comparator) {
        return new ForwardingComparator<>(comparator) {
            @Override
            public LeafFieldComparator getLeafComparator(LeafReaderContext leaf) throws IOException {
                return comparator.getLeafComparator(values.in(leaf.reader()).getContext());
            }
        };
    }
}
