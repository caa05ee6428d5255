package io.cleave.engine.search.aggregation.tree;

import io.cleave.engine.schema.mapping.MetadataFields;
import io.cleave.engine.search.segment.Column;
import io.cleave.engine.search.segment.Rows;
import io.cleave.engine.search.segment.SearchMemory;
import io.cleave.engine.support.wire.WireWriter;
import java.io.IOException;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.NumericDocValues;

/** Numbers the buckets of an aggregator: one for each key within each bucket of its parent. It counts their documents. */
public final class BucketTable {
    /** The number of no bucket, for which aggregators write an empty state. */
    static final int EMPTY = Integer.MAX_VALUE;

    private static final int SMALL_KEYS = 4096;

    /** Greater keys count as small too, once there is a bucket for one in this many of them. */
    private static final int KEYS_PER_BUCKET = 32;

    private static final int RUN = 16;

    private final SearchMemory searchMemory;
    /** Open addressing. This and the three lists below hold bucket numbers plus one, so that 0 is none. */
    private int[] slots = new int[64];

    /** A short cut for the small keys, such as ordinals, of parent 0. */
    private int[] ofSmallKey = new int[0];

    private int[] newestOfParent = new int[1];
    private int[] previousSibling = new int[0];
    private int[] parents = new int[0];
    private long[] keys = new long[0];
    private long[] counts = new long[0];
    private int size;

    public BucketTable(SearchMemory searchMemory) {
        this.searchMemory = searchMemory;
    }

    /** Reads keys into the rows, counts them in their buckets, and passes them on. */
    public Aggregation.Sink counting(Column.Cursor keys, Rows rows, Aggregation.Sink next) {
        return matches -> {
            keys.read(matches, rows);
            assign(rows);
            next.accept(rows);
        };
    }

    /** The same, where a document counts as many as its {@code _doc_count} says. */
    public Aggregation.Sink weighing(LeafReaderContext leaf, Column.Cursor keys, Rows rows, Aggregation.Sink next)
            throws IOException {
        if (!hasWeights(leaf)) {
            return counting(keys, rows, next);
        }
        NumericDocValues weights = DocValues.getNumeric(leaf.reader(), MetadataFields.DOC_COUNT);
        return counting(keys, rows, counted -> {
            for (int row = 0; row < counted.size; row++) {
                counts[counted.buckets[row]] += weights.advanceExact(counted.docs[row]) ? weights.longValue() - 1 : 0;
            }
            next.accept(counted);
        });
    }

    static boolean hasWeights(LeafReaderContext leaf) {
        return leaf.reader().getFieldInfos().fieldInfo(MetadataFields.DOC_COUNT) != null;
    }

    /** Moves each row, whose value is a key, to that key's bucket. A document counts once, however many values it has. */
    private void assign(Rows rows) {
        if (rows.distinct) {
            assignDistinct(rows);
            return;
        }
        int kept = 0;
        for (int row = 0; row < rows.size; row++) {
            int bucket = bucket(rows.buckets[row], rows.values[row]);
            if (kept == 0 || rows.docs[kept - 1] != rows.docs[row] || rows.buckets[kept - 1] != bucket) {
                counts[bucket]++;
                rows.docs[kept] = rows.docs[row];
                rows.buckets[kept++] = bucket;
            }
        }
        rows.size = kept;
    }

    private void assignDistinct(Rows rows) {
        long[] values = rows.values;
        int[] buckets = rows.buckets;
        int last = rows.size - 1;
        // Times come in runs, and then a run is looked up once. Other keys would only make the test hard to predict.
        if (last >= RUN
                && values[0] == values[1]
                && values[last / 2] == values[last / 2 + 1]
                && values[last - 1] == values[last]) {
            for (int from = 0, to = 0; from <= last; from = to) {
                while (to <= last && values[to] == values[from] && buckets[to] == buckets[from]) {
                    to++;
                }
                int bucket = bucket(buckets[from], values[from]);
                counts[bucket] += to - from;
                Arrays.fill(buckets, from, to, bucket);
            }
            return;
        }
        for (int row = 0; row <= last; row++) {
            int bucket = bucket(buckets[row], values[row]);
            counts[bucket]++;
            buckets[row] = bucket;
        }
    }

    /** Counts documents in a bucket of parent 0. */
    public void add(long key, long documents) {
        int bucket = bucket(0, key);
        counts[bucket] += documents;
    }

    /** The bucket of a key, or {@link #EMPTY}. */
    public int find(int parent, long key) {
        int found = slots[slot(parent, key)];
        return found > 0 ? found - 1 : EMPTY;
    }

    /** The bucket of a key, which is made if there is none. */
    public int bucket(int parent, long key) {
        if (parent == 0 && key >= 0 && key < ofSmallKey.length && ofSmallKey[(int) key] > 0) {
            return ofSmallKey[(int) key] - 1;
        }
        int slot = slot(parent, key);
        int bucket = slots[slot] > 0 ? slots[slot] - 1 : insert(slot, parent, key);
        if (parent == 0 && key >= 0 && key < Math.max(SMALL_KEYS, Math.min((long) KEYS_PER_BUCKET * size, 1 << 22))) {
            ofSmallKey = searchMemory.grow(ofSmallKey, (int) key + 1);
            ofSmallKey[(int) key] = bucket + 1;
        }
        return bucket;
    }

    private int slot(int parent, long key) {
        int mask = slots.length - 1;
        int slot = (int)
                (((key + parent * 0x632BE59BD9B4E019L) * 0x9E3779B97F4A7C15L) >>> Long.numberOfLeadingZeros(mask));
        for (int found; (found = slots[slot] - 1) >= 0 && (keys[found] != key || parents[found] != parent); ) {
            slot = (slot + 1) & mask;
        }
        return slot;
    }

    private int insert(int slot, int parent, long key) {
        int bucket = size++;
        keys = searchMemory.grow(keys, size);
        counts = searchMemory.grow(counts, size);
        parents = searchMemory.grow(parents, size);
        previousSibling = searchMemory.grow(previousSibling, size);
        newestOfParent = searchMemory.grow(newestOfParent, parent + 1);
        keys[bucket] = key;
        parents[bucket] = parent;
        previousSibling[bucket] = newestOfParent[parent];
        newestOfParent[parent] = size;
        slots[slot] = size;
        // A small table stays sparse, since each collision is a mispredicted branch.
        if (size > slots.length / (size < 4096 ? 8 : 2)) {
            searchMemory.charge((long) slots.length * Integer.BYTES);
            slots = new int[slots.length * 2];
            for (int moved = 0; moved < size; moved++) {
                slots[slot(parents[moved], keys[moved])] = moved + 1;
            }
        }
        return bucket;
    }

    /** The buckets within one of the parent's. */
    public int[] within(int parent) {
        IntStream.Builder buckets = IntStream.builder();
        for (int next = parent < newestOfParent.length ? newestOfParent[parent] : 0;
                next > 0;
                next = previousSibling[next - 1]) {
            buckets.add(next - 1);
        }
        return buckets.build().toArray();
    }

    public int size() {
        return size;
    }

    public int parent(int bucket) {
        return parents[bucket];
    }

    public long key(int bucket) {
        return keys[bucket];
    }

    public long count(int bucket) {
        return bucket == EMPTY ? 0 : counts[bucket];
    }

    /** The count of a key, which need not have a bucket, and then the state of the bucket's aggregations. */
    public void write(int parent, long key, Aggregation.Aggregator children, WireWriter out) throws IOException {
        int bucket = find(parent, key);

        children.write(bucket, out.writeNumber(count(bucket)));
    }
}
