package io.cleave.engine.search.aggregation.metric;

import com.tdunning.math.stats.MergingDigest;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.HdrHistogram.DoubleHistogram;
import org.apache.lucene.util.ArrayUtil;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** How some numbers are spread. */
sealed interface Distribution {
    void add(double value);

    /** The value below which that percentage lies, or NaN if there are none. */
    double at(double percent);

    /** The percentage that is at most the value. */
    double rankOf(double value);

    long bytes();

    void write(WireWriter out);

    void read(WireReader in);

    /** Exact for a few numbers, and a t-digest for many. */
    final class Digest implements Distribution {
        private static final int EXACT_UP_TO = 2000;

        private final int compression;
        private double[] exact = new double[0];
        private int size;
        private @Nullable MergingDigest digest;

        Digest(int compression) {
            this.compression = compression;
        }

        @Override
        public void add(double value) {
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
                add(in.readDouble());
            }
            BytesRef state = in.readBytes();
            if (state.length > 0) {
                digest().add(List.of(
                        MergingDigest.fromBytes(ByteBuffer.wrap(state.bytes, state.offset, state.length))));
            }
        }

        @Override
        public double at(double percent) {
            if (digest != null || size == 0) {
                return digest == null ? Double.NaN : digest.quantile(percent / 100);
            }
            Arrays.sort(exact, 0, size);
            double rank = percent / 100 * (size - 1);
            return exact[(int) rank] + rank % 1 * (exact[Math.min(size - 1, (int) rank + 1)] - exact[(int) rank]);
        }

        @Override
        public double rankOf(double value) {
            return digest != null
                    ? 100 * digest.cdf(value)
                    : 100.0
                            * Arrays.stream(exact, 0, size)
                                    .filter(other -> other <= value)
                                    .count()
                            / size;
        }

        /** The numbers if they are few, and otherwise evenly spaced percentiles. */
        DoubleStream sample() {
            return digest == null
                    ? Arrays.stream(exact, 0, size)
                    : IntStream.range(0, EXACT_UP_TO).mapToDouble(i -> at(100.0 * i / (EXACT_UP_TO - 1)));
        }
    }

    /** Counts numbers that are not negative, to a fixed number of digits. */
    final class Hdr implements Distribution {
        private final DoubleHistogram histogram;

        Hdr(int digits) {
            MemoryAccount.current().charge(64 * Math.powExact(10L, digits));
            histogram = new DoubleHistogram(digits);
        }

        @Override
        public void add(double value) {
            if (!(value == 0 || (value >= 1e-9 && value < 1e18))) {
                throw Options.illegal("[hdr] takes only zero and numbers from 1e-9 to 1e18, not " + value);
            }
            withinRange(() -> histogram.recordValue(value));
        }

        private static void withinRange(Runnable recording) {
            try {
                recording.run();
            } catch (IndexOutOfBoundsException | IllegalArgumentException failure) {
                throw Options.illegal("the values are too far apart for [hdr]: " + failure.getMessage());
            }
        }

        @Override
        public double at(double percent) {
            return histogram.getTotalCount() == 0 ? Double.NaN : histogram.getValueAtPercentile(percent);
        }

        @Override
        public double rankOf(double value) {
            return histogram.getTotalCount() == 0
                    ? Double.NaN
                    : value < 0 ? 0 : histogram.getPercentileAtOrBelowValue(value);
        }

        @Override
        public long bytes() {
            return histogram.getEstimatedFootprintInBytes();
        }

        @Override
        public void write(WireWriter out) {
            ByteBuffer state = ByteBuffer.allocate(histogram.getNeededByteBufferCapacity());
            out.writeBytes(new BytesRef(state.array(), 0, histogram.encodeIntoByteBuffer(state)));
        }

        @Override
        public void read(WireReader in) {
            withinRange(() -> histogram.add(DoubleHistogram.decodeFromByteBuffer(
                    ByteBuffer.wrap(BytesRef.deepCopyOf(in.readBytes()).bytes), 0)));
        }
    }
}
