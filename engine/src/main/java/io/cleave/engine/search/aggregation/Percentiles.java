package io.cleave.engine.search.aggregation;

import com.tdunning.math.stats.MergingDigest;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.apache.lucene.util.ArrayUtil;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** The values below which given shares of all values lie: exact for a few, and from a t-digest for many. */
final class Percentiles extends Sketched {
    private static final List<Object> USUAL = List.of(1, 5, 25, 50, 75, 95, 99);
    private static final int EXACT_UP_TO = 2000;

    private final double[] percents;
    private final boolean keyed;
    private final int compression;

    Percentiles(Spec spec) {
        super(Values.parse(spec, "double").numeric(spec));
        Options options = spec.options();
        percents = (options.has("percents") ? options.scalars("percents") : USUAL)
                .stream()
                        .mapToDouble(percent -> options.toNumber("percents", percent))
                        .sorted()
                        .distinct()
                        .toArray();
        if (percents.length == 0 || percents[0] < 0 || percents[percents.length - 1] > 100) {
            throw options.refusal("needs [percents] from 0 to 100");
        }
        keyed = options.flag("keyed", true);
        Options digest = options.object("tdigest");
        compression = digest.integer("compression", 100, 10, 10_000);
        digest.acceptHints("execution_hint");
        digest.done();
    }

    @Override
    public String typeName() {
        return "tdigest_percentiles";
    }

    @Override
    public Sketch newResult() {
        return new Digest();
    }

    private final class Digest implements Sketch {
        private double[] exact = new double[0];
        private int size;
        private @Nullable MergingDigest digest;

        @Override
        public void add(long stored) {
            accept(values.format().toDouble(stored));
        }

        private void accept(double value) {
            if (digest != null || size == EXACT_UP_TO) {
                digest().add(value);
            } else {
                exact = ArrayUtil.grow(exact, size + 1);
                exact[size++] = value;
            }
        }

        private MergingDigest digest() {
            if (digest == null) {
                digest = new MergingDigest(compression);
                Arrays.stream(exact, 0, size).forEach(digest::add);
                exact = new double[0];
                size = 0;
            }
            return digest;
        }

        @Override
        public long bytes() {
            return digest == null ? (long) exact.length * Double.BYTES : 400L * compression;
        }

        @Override
        public void write(WireWriter out) {
            out.writeNumber(size);
            Arrays.stream(exact, 0, size).forEach(out::writeDouble);
            ByteBuffer state = ByteBuffer.allocate(digest == null ? 0 : digest.byteSize());
            if (digest != null) {
                digest.asBytes(state);
            }
            out.writeBytes(new BytesRef(state.array()));
        }

        @Override
        public void read(WireReader in) {
            for (int left = in.readIntNumber(); left > 0; left--) {
                accept(in.readDouble());
            }
            BytesRef state = in.readBytes();
            if (state.length > 0) {
                digest().add(List.of(
                        MergingDigest.fromBytes(ByteBuffer.wrap(state.bytes, state.offset, state.length))));
            }
        }

        private double at(double percent) {
            if (digest != null || size == 0) {
                return digest == null ? Double.NaN : digest.quantile(percent / 100);
            }
            Arrays.sort(exact, 0, size);
            double rank = percent / 100 * (size - 1);
            return exact[(int) rank] + rank % 1 * (exact[Math.min(size - 1, (int) rank + 1)] - exact[(int) rank]);
        }

        @Override
        public double value(List<String> path) {
            Options options = Options.of("order", null);
            if (path.size() != 1) {
                throw options.refusal("must name one of the percents");
            }
            return at(Math.clamp(options.toNumber("order", path.getFirst()), 0, 100));
        }

        @Override
        public void render(Rendering out) {
            var _ = keyed ? out.json.writeObjectPropertyStart("values") : out.json.writeArrayPropertyStart("values");
            for (double percent : percents) {
                if (keyed) {
                    out.number(Double.toString(percent), at(percent), values.format());
                } else {
                    out.json.writeStartObject().writeNumberProperty("key", percent);
                    out.number("value", at(percent), values.format());
                    out.json.writeEndObject();
                }
            }
            var _ = keyed ? out.json.writeEndObject() : out.json.writeEndArray();
        }
    }
}
