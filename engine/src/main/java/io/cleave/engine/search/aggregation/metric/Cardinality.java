package io.cleave.engine.search.aggregation.metric;

import com.dynatrace.hash4j.distinctcount.UltraLogLog;
import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.search.aggregation.tree.Rendering;
import io.cleave.engine.search.aggregation.tree.Scope;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.engine.search.aggregation.values.Series;
import io.cleave.engine.search.aggregation.values.Values;
import io.cleave.engine.search.segment.Column;
import io.cleave.engine.search.segment.TermHashes;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.IOFunction;
import org.jspecify.annotations.Nullable;

/** How many distinct values there are: exact up to the threshold, and then within about 1%. */
public final class Cardinality extends Sketched {

    private static final int PRECISION = 14;
    private static final int MAX_THRESHOLD = 40_000;

    private final int threshold;

    public Cardinality(Spec spec) {
        super(Values.parse(spec, "string"));
        threshold = Math.min(MAX_THRESHOLD, spec.options().integer("precision_threshold", 3000, 0, Integer.MAX_VALUE));
        spec.options().acceptHints("execution_hint", "rehash");
    }

    @Override
    public String typeName() {
        return "cardinality";
    }

    @Override
    IOFunction<LeafReaderContext, Column.Cursor> inputs(Scope scope) throws IOException {
        boolean terms = values.format().kind() == ValueFormat.Kind.BYTES;
        Series numbers = terms && !values.isComputed() ? null : values.open(scope);
        return leaf -> {
            if (numbers == null) {
                return values.hashes(scope, leaf);
            }
            Column.Cursor cursor = numbers.open(leaf);
            return (rows, into) -> {
                cursor.read(rows, into);
                for (int row = 0; row < into.size; row++) {
                    into.values[row] = terms
                            ? hashOf((BytesRef) numbers.key(into.values[row]))
                            : TermHashes.HASHER.hashLongToLong(into.values[row]);
                }
            };
        };
    }

    private static long hashOf(BytesRef term) {
        return TermHashes.HASHER.hashBytesToLong(term.bytes, term.offset, term.length);
    }

    @Override
    public Sketch newResult() {
        return new Distinct();
    }

    private final class Distinct implements Sketch {
        /** Open addressing, while the hashes are few. Zero marks a free slot, so the hash zero counts as one. */
        private long[] exact = new long[8];

        private int size;
        private @Nullable UltraLogLog estimate;

        @Override
        public void add(long[] hashes, int from, int to) {
            int row = from;
            for (; row < to && estimate == null; row++) {
                addExactly(hashes[row] == 0 ? 1 : hashes[row]);
            }
            for (UltraLogLog sketch = estimate; sketch != null && row < to; row++) {
                sketch.add(hashes[row]);
            }
        }

        private void addExactly(long hash) {
            int slot = slotOf(hash);
            if (exact[slot] == 0) {
                exact[slot] = hash;
                if (++size > threshold) {
                    var _ = estimate();
                } else if (size > exact.length / 2) {
                    enlarge();
                }
            }
        }

        private int slotOf(long hash) {
            int slot = (int) hash & (exact.length - 1);
            while (exact[slot] != hash && exact[slot] != 0) {
                slot = (slot + 1) & (exact.length - 1);
            }
            return slot;
        }

        private void enlarge() {
            long[] old = exact;
            exact = new long[old.length * (old.length < 2048 ? 4 : 2)];
            for (long hash : old) {
                if (hash != 0) {
                    exact[slotOf(hash)] = hash;
                }
            }
        }

        private UltraLogLog estimate() {
            if (estimate == null) {
                estimate = UltraLogLog.create(PRECISION);
                for (long hash : exact) {
                    if (hash != 0) {
                        estimate.add(hash);
                    }
                }
                exact = new long[0];
                size = 0;
            }
            return estimate;
        }

        @Override
        public long bytes() {
            return estimate == null ? (long) Long.BYTES * exact.length : 1 << PRECISION;
        }

        @Override
        public void write(WireWriter out) {
            out.writeNumber(size);
            for (long hash : exact) {
                if (hash != 0) {
                    out.writeLong(hash);
                }
            }
            out.writeBytes(estimate == null ? new BytesRef() : new BytesRef(estimate.getState()));
        }

        @Override
        public void read(WireReader in) {
            long[] hashes = new long[in.readIntNumber()];
            Arrays.setAll(hashes, _ -> in.readLong());
            // They come in the order of their slots, which would crowd a table that has to grow meanwhile.
            while (estimate == null && exact.length < 2 * Math.min(size + hashes.length, threshold)) {
                enlarge();
            }
            add(hashes, 0, hashes.length);
            BytesRef state = in.readBytes();
            if (state.length > 0) {
                estimate().add(UltraLogLog.wrap(BytesRef.deepCopyOf(state).bytes));
            }
        }

        @Override
        public double value(List<String> path) {
            return estimate == null ? size : Math.rint(estimate.getDistinctCountEstimate());
        }

        @Override
        public void render(Rendering out) {
            out.json.writeNumberProperty("value", (long) value(List.of()));
        }
    }
}
