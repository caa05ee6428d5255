package io.cleave.engine.support.memory;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.io.OutputStream;
import java.util.Arrays;
import org.apache.lucene.util.BytesRef;

/** Bytes in one array, which is charged to an account before it grows. One thread at a time may use it. */
public final class GrowingBytes extends OutputStream {
    private static final int LARGEST = Integer.MAX_VALUE - 16;

    private final MemoryAccount account;
    private final BytesRef written = new BytesRef();

    public GrowingBytes(MemoryAccount account, int expectedBytes) {
        this.account = account;
        reserve(expectedBytes);
    }

    /** A copy of the array that has room for this many bytes. The account is charged for it in place of the old one. */
    public static byte[] grow(MemoryAccount account, byte[] bytes, long needed) {
        if (needed > LARGEST) {
            throw new CleaveException(
                    ErrorCode.CONTENT_TOO_LONG,
                    "a message or an answer is above the limit of %d bytes".formatted(LARGEST));
        }
        // Doubling copies least, but would halve the largest answer that fits.
        int length = Math.clamp(
                bytes.length + (long) (bytes.length < 1 << 20 ? bytes.length : bytes.length / 4),
                (int) needed,
                LARGEST);
        account.charge(length);
        byte[] grown = Arrays.copyOf(bytes, length);
        account.release(bytes.length);
        return grown;
    }

    /** Makes room for this many more bytes. */
    public void reserve(int more) {
        if (more > written.bytes.length - written.length) {
            written.bytes = grow(account, written.bytes, (long) written.length + more);
        }
    }

    @Override
    public void write(int value) {
        reserve(1);
        written.bytes[written.length++] = (byte) value;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        reserve(length);
        System.arraycopy(bytes, offset, written.bytes, written.length, length);
        written.length += length;
    }

    /** What has been written, without a copy. Its length may be set, to count what was put into reserved room. */
    public BytesRef written() {
        return written;
    }
}
