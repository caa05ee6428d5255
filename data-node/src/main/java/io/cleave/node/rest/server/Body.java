package io.cleave.node.rest.server;

import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.memory.GrowingBytes;
import io.cleave.engine.support.memory.Heap;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.GZIPInputStream;
import org.apache.lucene.util.BytesRef;

/** A request's body, gathered into one array within the size limit, and charged to the request's account. */
final class Body {
    private static final int UNZIP_STEP = 64 << 10;

    private final MemoryAccount account;
    private GrowingBytes bytes;

    Body(MemoryAccount account) {
        this.account = account;
        bytes = new GrowingBytes(account, 0);
    }

    /** Makes room for this many more bytes. */
    void expect(long more) {
        if (bytes().length + more > Heap.BODY) {
            throw new CleaveException(
                    ErrorCode.CONTENT_TOO_LONG,
                    "the request's body is above the limit of %d bytes, which is 100 MB or an eighth of the heap; send it in parts"
                            .formatted(Heap.BODY));
        }
        bytes.reserve((int) more);
    }

    void append(ByteBuf content) {
        int count = content.readableBytes();
        expect(count);
        content.readBytes(bytes().bytes, bytes().length, count);
        bytes().length += count;
    }

    /** Replaces the bytes by what they unzip to, under the same limits. */
    void unzip() {
        BytesRef zipped = bytes();
        bytes = new GrowingBytes(account, 0);
        try (InputStream in =
                new GZIPInputStream(new ByteArrayInputStream(zipped.bytes, 0, zipped.length), UNZIP_STEP / 8)) {
            for (byte[] step = in.readNBytes(UNZIP_STEP); step.length > 0; step = in.readNBytes(UNZIP_STEP)) {
                append(Unpooled.wrappedBuffer(step));
            }
        } catch (IOException failure) {
            throw Errors.illegalArgument("the body is not valid gzip: " + failure.getMessage());
        }
        account.release(zipped.bytes.length);
    }

    BytesRef bytes() {
        return bytes.written();
    }
}
