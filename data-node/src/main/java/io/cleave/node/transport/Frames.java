package io.cleave.node.transport;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.node.wire.WireWriter;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.io.IOException;
import org.apache.lucene.util.BitUtil;
import org.apache.lucene.util.BytesRef;

/** Cuts a stream into frames. Each is copied once, into an array of its own, which the receiver may keep. */
final class Frames extends ChannelInboundHandlerAdapter {
    /** Above the largest HTTP request, with room for what a message adds to it. */
    static final int MAX_BYTES = 256 << 20;

    private static final int HANDSHAKE_MAX_BYTES = 4096;

    private final byte[] prefix = new byte[Integer.BYTES];
    private byte[] part = prefix;
    private int filled;
    private int limit = HANDSHAKE_MAX_BYTES;

    /** Starts a frame, for {@link #finish}. */
    static WireWriter start() {
        return new WireWriter(256).writeInt(0);
    }

    static ByteBuf finish(WireWriter frame) {
        BytesRef bytes = frame.toBytes();
        if (bytes.length > MAX_BYTES) {
            throw new CleaveException(
                    ErrorCode.CONTENT_TOO_LONG,
                    "a message of %d bytes is above the limit of %d between nodes".formatted(bytes.length, MAX_BYTES));
        }
        BitUtil.VH_LE_INT.set(bytes.bytes, 0, bytes.length - Integer.BYTES);
        return Unpooled.wrappedBuffer(bytes.bytes, 0, bytes.length);
    }

    /** Lets the peer, which has proved itself, send frames of full size. */
    void trustPeer() {
        limit = MAX_BYTES;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // The part being filled is either the prefix itself or a frame.
    public void channelRead(ChannelHandlerContext context, Object message) throws IOException {
        ByteBuf input = (ByteBuf) message;
        try {
            while (input.isReadable() && context.channel().isOpen()) {
                int count = Math.min(input.readableBytes(), part.length - filled);
                input.readBytes(part, filled, count);
                filled += count;
                if (filled < part.length) {
                    return;
                }
                filled = 0;
                if (part == prefix) {
                    part = new byte[checkedLength()];
                } else {
                    BytesRef frame = new BytesRef(part);
                    part = prefix;
                    context.fireChannelRead(frame);
                }
            }
        } finally {
            input.release();
        }
    }

    private int checkedLength() throws IOException {
        int length = (int) BitUtil.VH_LE_INT.get(prefix, 0);
        if (length <= 0 || length > limit) {
            throw new IOException("a frame of %d bytes is outside the limit of %d".formatted(length, limit));
        }
        return length;
    }
}
