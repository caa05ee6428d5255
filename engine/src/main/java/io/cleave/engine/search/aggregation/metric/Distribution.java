package io.cleave.engine.search.aggregation.metric;

import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.nio.ByteBuffer;
import org.HdrHistogram.DoubleHistogram;
import org.apache.lucene.util.BytesRef;

/** How some numbers are spread. */
interface Distribution {
    void add(double value);

    /** The value below which that percentage lies, or NaN if there are none. */
    double at(double percent);

    /** The percentage that is at most the value. */
    double rankOf(double value);

    long bytes();

    void write(WireWriter out);

    void read(WireReader in);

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
