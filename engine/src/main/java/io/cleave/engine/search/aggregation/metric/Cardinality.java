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
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.IOFunction;
import org.jspecify.annotations.Nullable;

/** How many distinct values there are: exact up to the threshold, and then within about 1%. */
public final class Cardinality extends Sketched {
    /** So many values are remembered, which spares the sketches most of the repeats. */
    private static final int RECENT = 2048;

    private static final int PRECISION = 14;
    private static final int MAX_THRESHOLD = 40_000;

    private final int threshold;

    public Cardinality(Spec spec) {
        super(Values.parse(spec, "string"));
        threshold = Math.min(MAX_THRESHOLD, spec.options().integer("precision_threshold", 3000, 0, Integer.MAX_VALUE));
        spec.options().acceptHints("execution_hint");
    }

    @Override
    public String typeName() {
        return "cardinality";
    }

    @Override
    IOFunction<LeafReaderContext, Column.Cursor> inputs(Scope scope) throws IOException {
        boolean terms = values.format().kind() == ValueFormat.Kind.BYTES;
        Series numbers = terms && !values.isComputed() ? null : values.open(scope);
        long[] recent = scope.searchMemory().grow(new long[0], RECENT);
        return leaf -> {
            Column.Cursor cursor = numbers == null ? values.hashes(scope, leaf) : numbers.open(leaf);
            return (rows, into) -> {
                cursor.read(rows, into);
                int kept = 0;
                for (int row = 0; row < into.size; row++) {
                    long hash = numbers == null
                            ? into.values[row]
                            : terms
                                    ? hashOf((BytesRef) numbers.key(into.values[row]))
                                    : TermHashes.HASHER.hashLongToLong(into.values[row]);
                    long inBucket = hash + into.buckets[row];
                    if (recent[(int) inBucket & (RECENT - 1)] != inBucket) {
                        recent[(int) inBucket & (RECENT - 1)] = inBucket;
                        into.set(kept++, into.docs[row], into.buckets[row], hash);
                    }
                }
                into.size = kept;
            };
        };
    }

    private static long hashOf(BytesRef term) {
        return TermHashes.HASHER.hashBytesToLong(term.bytes, term.offset, term.length);
    }

    @Override
    public Sketch newResult() {
        return new Sketch() {
            private Set<Long> exact = new HashSet<>();
            private @Nullable UltraLogLog estimate;

            @Override
            public void add(long hash) {
                if (estimate != null) {
                    estimate.add(hash);
                } else if (exact.add(hash) && exact.size() > threshold) {
                    var _ = estimate();
                }
            }

            private UltraLogLog estimate() {
                if (estimate == null) {
                    estimate = UltraLogLog.create(PRECISION);
                    exact.forEach(estimate::add);
                    exact = Set.of();
                }
                return estimate;
            }

            @Override
            public long bytes() {
                return estimate == null ? 64L * exact.size() : 1 << PRECISION;
            }

            @Override
            public void write(WireWriter out) {
                out.writeList(exact, WireWriter::writeLong)
                        .writeBytes(estimate == null ? new BytesRef() : new BytesRef(estimate.getState()));
            }

            @Override
            public void read(WireReader in) {
                in.readList(WireReader::readLong).forEach(this::add);
                BytesRef state = in.readBytes();
                if (state.length > 0) {
                    estimate().add(UltraLogLog.wrap(BytesRef.deepCopyOf(state).bytes));
                }
            }

            @Override
            public double value(List<String> path) {
                return estimate == null ? exact.size() : Math.rint(estimate.getDistinctCountEstimate());
            }

            @Override
            public void render(Rendering out) {
                out.json.writeNumberProperty("value", (long) value(List.of()));
            }
        };
    }
}
