package io.cleave.node.server;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.node.http.Errors;
import io.cleave.node.http.MemoryBudget;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;
import org.apache.lucene.util.BytesRef;

/** A request's body, gathered into one array within the size limit and the memory budget. */
final class Body implements AutoCloseable {
    private static final int UNZIP_STEP = 64 << 10;

    private final MemoryBudget.Lease lease;
    private BytesRef bytes = new BytesRef();

    Body(MemoryBudget budget) {
        lease = budget.lease();
    }

    /** Makes room for a body of this length in all. */
    void expect(long length) {
        if (length > MemoryBudget.MAX_REQUEST_BYTES) {
            throw new CleaveException(
                    ErrorCode.CONTENT_TOO_LONG,
                    "the request's body is above the limit of %d bytes".formatted(MemoryBudget.MAX_REQUEST_BYTES));
        }
        int capacity = bytes.bytes.length;
        if (length > capacity) {
            int grown = (int) Math.min(MemoryBudget.MAX_REQUEST_BYTES, Math.max(length, capacity + capacity / 4));
            lease.add(grown - capacity);
            bytes.bytes = Arrays.copyOf(bytes.bytes, grown);
        }
    }

    void append(ByteBuf content) {
        int count = content.readableBytes();
        expect((long) bytes.length + count);
        content.readBytes(bytes.bytes, bytes.length, count);
        bytes.length += count;
    }

    /** Replaces the bytes by what they unzip to, under the same limits. */
    void unzip() {
        InputStream zipped = new ByteArrayInputStream(bytes.bytes, 0, bytes.length);
        bytes = new BytesRef();
        try (InputStream in = new GZIPInputStream(zipped, UNZIP_STEP / 8)) {
            for (byte[] step = in.readNBytes(UNZIP_STEP); step.length > 0; step = in.readNBytes(UNZIP_STEP)) {
                append(Unpooled.wrappedBuffer(step));
            }
        } catch (IOException failure) {
            throw Errors.illegalArgument("the body is not valid gzip: " + failure.getMessage());
        }
    }

    MemoryBudget.Lease lease() {
        return lease;
    }

    BytesRef bytes() {
        return bytes;
    }

    @Override
    public void close() {
        lease.close();
    }
}
