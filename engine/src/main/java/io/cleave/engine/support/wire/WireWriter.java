package io.cleave.engine.support.wire;

import io.cleave.engine.support.memory.GrowingBytes;
import io.cleave.engine.support.memory.MemoryAccount;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.function.BiConsumer;
import org.apache.lucene.util.BitUtil;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** Builds a message or a log entry in one growing array. {@link WireReader} reads it back. */
public final class WireWriter {
    private final MemoryAccount account;
    private byte[] bytes;
    private int length;

    public WireWriter() {
        this(128);
    }

    public WireWriter(int expectedBytes) {
        account = MemoryAccount.UNMETERED;
        bytes = new byte[expectedBytes];
    }

    /** A writer whose array is charged to the account. */
    public WireWriter(MemoryAccount account) {
        this.account = account;
        bytes = BytesRef.EMPTY_BYTES;
    }

    /** Makes room for at least this many more bytes, so that a large message grows once. */
    public WireWriter reserve(int more) {
        if (more > bytes.length - length) {
            bytes = GrowingBytes.grow(account, bytes, Math.max(256, (long) length + more));
        }
        return this;
    }

    public WireWriter writeByte(int value) {
        reserve(1).bytes[length++] = (byte) value;
        return this;
    }

    public WireWriter writeBoolean(boolean value) {
        return writeByte(value ? 1 : 0);
    }

    public WireWriter writeInt(int value) {
        BitUtil.VH_LE_INT.set(reserve(Integer.BYTES).bytes, length, value);
        length += Integer.BYTES;
        return this;
    }

    public WireWriter writeLong(long value) {
        BitUtil.VH_LE_LONG.set(reserve(Long.BYTES).bytes, length, value);
        length += Long.BYTES;
        return this;
    }

    public WireWriter writeDouble(double value) {
        return writeLong(Double.doubleToRawLongBits(value));
    }

    /** Writes any number, in fewer bytes the nearer it is to zero. */
    public WireWriter writeNumber(long value) {
        reserve(10);
        long rest = BitUtil.zigZagEncode(value);
        for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
            bytes[length++] = (byte) (rest | 0x80);
        }
        bytes[length++] = (byte) rest;
        return this;
    }

    public WireWriter writeBytes(BytesRef value) {
        writeNumber(value.length).reserve(value.length);
        System.arraycopy(value.bytes, value.offset, bytes, length, value.length);
        length += value.length;
        return this;
    }

    public WireWriter writeString(String value) {
        return writeBytes(new BytesRef(value.getBytes(StandardCharsets.UTF_8)));
    }

    public <T> WireWriter writeOptional(@Nullable T value, BiConsumer<WireWriter, T> writer) {
        writeBoolean(value != null);
        if (value != null) {
            writer.accept(this, value);
        }
        return this;
    }

    public <T> WireWriter writeList(Collection<T> values, BiConsumer<WireWriter, T> writer) {
        writeNumber(values.size());
        for (T value : values) {
            writer.accept(this, value);
        }
        return this;
    }

    /** What has been written, without a copy. */
    public BytesRef toBytes() {
        return new BytesRef(bytes, 0, length);
    }
}
