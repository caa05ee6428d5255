package io.cleave.engine.search.hit;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.search.segment.Keys;
import io.cleave.engine.search.segment.SearchMemory;
import io.cleave.engine.support.json.Options;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.DoubleValues;
import org.apache.lucene.search.DoubleValuesSource;
import org.apache.lucene.search.FieldComparator;
import org.apache.lucene.search.FieldComparatorSource;
import org.apache.lucene.search.Pruning;
import org.apache.lucene.search.Scorable;
import org.apache.lucene.search.SimpleFieldComparator;
import org.apache.lucene.search.SortField;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** A criterion whose keys a script gives: that of the sort itself, or that of a runtime field of terms. */
final class ScriptedSortKey extends FieldComparatorSource implements SortKey {
    /** Reads the keys of each document of a segment, ascending. */
    @FunctionalInterface
    interface Source {
        IntFunction<List<Object>> open(LeafReader segment, DoubleValues scores);
    }

    /** Lucene gives null a meaning of its own. */
    private static final Object MISSING = new Object();

    private final Order.Criterion criterion;
    private final ValueFormat format;
    private final boolean readsScores;
    private final Source source;
    private final Object missing;

    ScriptedSortKey(Order.Criterion criterion, ValueFormat format, boolean readsScores, Source source) {
        if (criterion.nested() != null || criterion.mode().compareTo(Order.Mode.MAX) > 0) {
            throw Options.illegal("a sort on [%s] supports only min and max for [mode], and no [nested]"
                    .formatted(criterion.field()));
        }
        this.criterion = criterion;
        this.format = format;
        this.readsScores = readsScores;
        this.source = source;
        missing = (criterion.missingFirst() || criterion.missing().equals("_last"))
                ? MISSING
                : format.parse(criterion.missing());
    }

    @Override
    public SortField sortField() {
        return new SortField(criterion.field(), this, criterion.descending()) {
            @Override
            public boolean needsScores() {
                return readsScores;
            }
        };
    }

    @Override
    public @Nullable Object toKey(@Nullable Object compared) {
        return MISSING.equals(compared) ? null : compared;
    }

    @Override
    public Object toCompared(@Nullable Object key) {
        return key == null ? MISSING : key;
    }

    @Override
    public @Nullable Object parse(@Nullable Object given) {
        return given == null ? null : format.parse(given);
    }

    @Override
    public @Nullable Object show(@Nullable Object key) {
        return key == null ? null : format.show(key);
    }

    @Override
    public FieldComparator<?> newComparator(String field, int hits, Pruning pruning, boolean reversed) {
        return new Slots(hits);
    }

    private final class Slots extends SimpleFieldComparator<Object> {
        private final Object[] keys;
        private final SearchMemory memory = new SearchMemory();
        private Object bottom = MISSING;
        private Object top = MISSING;
        private @Nullable LeafReader segment;
        private @Nullable IntFunction<List<Object>> documents;

        Slots(int hits) {
            keys = new Object[hits];
        }

        @Override
        protected void doSetNextReader(LeafReaderContext leaf) {
            segment = leaf.reader();
        }

        @Override
        public void setScorer(Scorable scores) {
            documents = source.open(requireNonNull(segment), DoubleValuesSource.fromScorer(scores));
        }

        private Object keyOf(int doc) {
            List<Object> all = requireNonNull(documents).apply(doc);
            return all.isEmpty() ? missing : criterion.mode() == Order.Mode.MAX ? all.getLast() : all.getFirst();
        }

        @Override
        public int compareValues(Object left, Object right) {
            return Keys.compare(toKey(left), toKey(right), false, criterion.missingFirst() != criterion.descending());
        }

        @Override
        public int compare(int left, int right) {
            return compareValues(keys[left], keys[right]);
        }

        @Override
        public void setBottom(int slot) {
            bottom = keys[slot];
        }

        @Override
        public int compareBottom(int doc) {
            return compareValues(bottom, keyOf(doc));
        }

        @Override
        public void setTopValue(Object value) {
            top = value;
        }

        @Override
        public int compareTop(int doc) {
            return compareValues(top, keyOf(doc));
        }

        @Override
        public void copy(int slot, int doc) {
            Object key = keyOf(doc);
            memory.charge(bytes(key) - bytes(keys[slot]));
            keys[slot] = key;
        }

        private static long bytes(@Nullable Object key) {
            return key instanceof BytesRef term ? term.bytes.length : 0;
        }

        @Override
        public Object value(int slot) {
            return keys[slot];
        }
    }
}
