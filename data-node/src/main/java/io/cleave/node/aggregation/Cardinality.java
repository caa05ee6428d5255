package io.cleave.node.aggregation;

import com.dynatrace.hash4j.distinctcount.UltraLogLog;
import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import io.cleave.node.segment.Budget;
import io.cleave.node.segment.Column;
import io.cleave.node.wire.WireReader;
import io.cleave.node.wire.WireWriter;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** How many distinct values there are: exact up to the threshold, and then within about 1%. */
final class Cardinality extends Sketched {
    private static final Hasher64 HASH = Hashing.komihash5_0();
    private static final int PRECISION = 14;
    private static final int MAX_THRESHOLD = 40_000;

    private final int threshold;

    Cardinality(Spec spec) {
        super(Values.parse(spec, "string"));
        threshold = Math.min(MAX_THRESHOLD, spec.options().integer("precision_threshold", 3000, 0, Integer.MAX_VALUE));
        spec.options().acceptHints("execution_hint");
    }

    @Override
    public String typeName() {
        return "cardinality";
    }

    @Override
    Input input(Column column, Budget budget) {
        if (column.ordinalCount() < 0) {
            return HASH::hashLongToLong;
        }
        long[] hashes = budget.grow(new long[0], Math.toIntExact(column.ordinalCount()));
        return ordinal -> {
            if (hashes[(int) ordinal] == 0) {
                BytesRef term = (BytesRef) column.key(ordinal);
                hashes[(int) ordinal] = HASH.hashBytesToLong(term.bytes, term.offset, term.length);
            }
            return hashes[(int) ordinal];
        };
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
            public void merge(WireReader in) {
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
