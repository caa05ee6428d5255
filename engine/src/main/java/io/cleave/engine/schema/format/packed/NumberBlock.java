package io.cleave.engine.schema.format.packed;

import java.io.IOException;
import java.util.Arrays;
import org.apache.lucene.store.DataInput;
import org.apache.lucene.store.DataOutput;
import org.apache.lucene.util.ArrayUtil;
import org.apache.lucene.util.BitUtil;
import org.apache.lucene.util.MathUtil;

/**
 * Packs neighbouring numbers. They are counted from the first, in units of their greatest common divisor, and then written either as
 * distances from the least or as steps from the one before, whichever is shorter. Each gets the same few bits, and the rare ones that
 * need more have the rest appended. All arithmetic may wrap. One thread may use an instance.
 */
final class NumberBlock {
    static final int SHIFT = 8;
    static final int SIZE = 1 << SHIFT;

    /** More could not be read as one word from any position within a byte. */
    private static final int WIDEST = Long.SIZE - Byte.SIZE;

    private static final int STEPS = 0x80;

    private byte[] packed = {};

    /** What is left of each number, without a sign, once {@code base} is taken away. */
    @SuppressWarnings("ArrayRecordComponent") // Forms are never compared for equality.
    private record Form(boolean steps, long base, long[] rests, int width, int bytes) {
        static Form of(boolean steps, long base, long[] rests) {
            int[] ofWidth = new int[Long.SIZE + 1];
            int widest = 0;
            for (long rest : rests) {
                int width = Long.SIZE - Long.numberOfLeadingZeros(rest);
                ofWidth[width]++;
                widest = Math.max(widest, width);
            }
            int best = 0;
            int fewest = Integer.MAX_VALUE;
            for (int width = Math.min(widest, WIDEST); width >= 0; width--) {
                int bytes = packedBytes(rests.length, width);
                for (int wider = width + 1; wider <= widest; wider++) {
                    bytes += ofWidth[wider] * (1 + Math.ceilDiv(wider - width, 7));
                }
                if (bytes < fewest) {
                    fewest = bytes;
                    best = width;
                }
            }
            return new Form(steps, base, rests, best, fewest);
        }
    }

    private static int packedBytes(int count, int width) {
        return Math.ceilDiv(count * width, Byte.SIZE);
    }

    void write(long[] numbers, int count, DataOutput out) throws IOException {
        long unit = unitOf(numbers, count);
        long[] counted = new long[count];
        Arrays.setAll(counted, i -> unit == 1 ? numbers[i] - numbers[0] : (numbers[i] - numbers[0]) / unit);
        Form distances = distances(counted);
        Form steps = steps(counted);
        Form form = steps.bytes < distances.bytes ? steps : distances;
        out.writeByte((byte) (form.width | (form.steps ? STEPS : 0)));
        out.writeZLong(numbers[0]);
        out.writeVLong(unit);
        out.writeZLong(form.base);
        writeRests(form.rests, form.width, out);
    }

    private static long unitOf(long[] numbers, int count) {
        long unit = 0;
        for (int i = 0; i < count && unit != 1; i++) {
            boolean mayWrap = numbers[i] < Long.MIN_VALUE / 4 || numbers[i] > Long.MAX_VALUE / 4;
            unit = mayWrap ? 1 : MathUtil.gcd(unit, numbers[i] - numbers[0]);
        }
        return Math.max(1, unit);
    }

    private static Form distances(long[] counted) {
        long least = Arrays.stream(counted).min().orElseThrow();
        long[] rests = new long[counted.length];
        Arrays.setAll(rests, i -> counted[i] - least);
        return Form.of(false, least, rests);
    }

    /** Steps are told from a usual one: the middle of three, since any one may be a jump. */
    private static Form steps(long[] counted) {
        long[] rests = new long[counted.length];
        Arrays.setAll(rests, i -> i == 0 ? 0 : counted[i] - counted[i - 1]);
        long[] sample = {rests[rests.length / 4], rests[rests.length / 2], rests[rests.length * 3 / 4]};
        Arrays.sort(sample);
        Arrays.setAll(rests, i -> BitUtil.zigZagEncode(rests[i] - sample[1]));
        return Form.of(true, sample[1], rests);
    }

    private void writeRests(long[] rests, int width, DataOutput out) throws IOException {
        int length = packedBytes(rests.length, width);
        packed = ArrayUtil.growNoCopy(packed, length + Long.BYTES);
        Arrays.fill(packed, 0, length + Long.BYTES, (byte) 0);
        int longer = 0;
        for (int i = 0, bit = 0; i < rests.length; i++, bit += width) {
            long word = (long) BitUtil.VH_LE_LONG.get(packed, bit >>> 3);
            BitUtil.VH_LE_LONG.set(packed, bit >>> 3, word | (rests[i] & ((1L << width) - 1)) << (bit & 7));
            longer += rests[i] >>> width == 0 ? 0 : 1;
        }
        out.writeBytes(packed, length);
        out.writeVInt(longer);
        for (int i = 0; i < rests.length; i++) {
            if (rests[i] >>> width != 0) {
                out.writeByte((byte) i);
                // Lucene writes a number without a sign in full only by way of this.
                out.writeZLong(BitUtil.zigZagDecode(rests[i] >>> width));
            }
        }
    }

    void read(DataInput in, long[] numbers, int count) throws IOException {
        int head = Byte.toUnsignedInt(in.readByte());
        long first = in.readZLong();
        long unit = in.readVLong();
        long base = in.readZLong();
        readRests(in, numbers, count, head & ~STEPS);
        if ((head & STEPS) == 0) {
            for (int i = 0; i < count; i++) {
                numbers[i] = first + unit * (base + numbers[i]);
            }
            return;
        }
        long counted = 0;
        for (int i = 0; i < count; i++) {
            counted += base + BitUtil.zigZagDecode(numbers[i]);
            numbers[i] = first + unit * counted;
        }
    }

    private void readRests(DataInput in, long[] rests, int count, int width) throws IOException {
        int length = packedBytes(count, width);
        packed = ArrayUtil.growNoCopy(packed, length + Long.BYTES);
        byte[] bytes = packed;
        in.readBytes(bytes, 0, length);
        long mask = (1L << width) - 1;
        for (int i = 0, bit = 0; i < count; i++, bit += width) {
            rests[i] = ((long) BitUtil.VH_LE_LONG.get(bytes, bit >>> 3) >>> (bit & 7)) & mask;
        }
        for (int longer = in.readVInt(); longer > 0; longer--) {
            int position = Byte.toUnsignedInt(in.readByte());
            rests[position] |= BitUtil.zigZagEncode(in.readZLong()) << width;
        }
    }
}
