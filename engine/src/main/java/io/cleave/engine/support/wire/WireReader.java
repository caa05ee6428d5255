package io.cleave.engine.support.wire;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.apache.lucene.util.BitUtil;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** Reads what {@link WireWriter} wrote. Bytes come back as slices of the input, which must not be reused. */
public final class WireReader {
    private final byte[] bytes;
    private final int end;
    private int offset;

    public WireReader(BytesRef input) {
        bytes = input.bytes;
        offset = input.offset;
        end = input.offset + input.length;
    }

    private int take(int count) {
        int start = Objects.checkFromIndexSize(offset, count, end);
        offset += count;
        return start;
    }

    public byte readByte() {
        return bytes[take(1)];
    }

    public boolean readBoolean() {
        return readByte() != 0;
    }

    public int readInt() {
        return (int) BitUtil.VH_LE_INT.get(bytes, take(Integer.BYTES));
    }

    public long readLong() {
        return (long) BitUtil.VH_LE_LONG.get(bytes, take(Long.BYTES));
    }

    public double readDouble() {
        return Double.longBitsToDouble(readLong());
    }

    public long readNumber() {
        long value = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = readByte();
            value |= (next & 0x7FL) << shift;
            if (next >= 0) {
                return BitUtil.zigZagDecode(value);
            }
        }
    }

    public int readIntNumber() {
        return Math.toIntExact(readNumber());
    }

    public BytesRef readBytes() {
        int length = readIntNumber();
        return new BytesRef(bytes, take(length), length);
    }

    public String readString() {
        int length = readIntNumber();
        return new String(bytes, take(length), length, StandardCharsets.UTF_8);
    }

    public <T> @Nullable T readOptional(Function<WireReader, T> reader) {
        return readBoolean() ? reader.apply(this) : null;
    }

    public <T> List<T> readList(Function<WireReader, T> reader) {
        int size = readIntNumber();
        List<T> values = new ArrayList<>(Math.min(size, end - offset));
        for (int i = 0; i < size; i++) {
            values.add(reader.apply(this));
        }
        return values;
    }
}
