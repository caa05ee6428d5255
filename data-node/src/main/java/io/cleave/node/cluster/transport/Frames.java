package io.cleave.node.cluster.transport;

import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.engine.support.wire.WireWriter;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.io.IOException;
import java.util.Arrays;
import org.apache.lucene.util.BitUtil;
import org.apache.lucene.util.BytesRef;

/**
 * Cuts a stream into frames. Each is copied once, into an array of its own, which the receiver may keep. The receiver
 * sees the head of a frame first, and may have the rest skipped, so a frame that it has no memory for is never held.
 */
final class Frames extends ChannelInboundHandlerAdapter {
    /** Above the largest HTTP request, with room for what a message adds to it. */
    static final int MAX_BYTES = 256 << 20;

    /** Holds the head of any message, and the whole of one in a handshake. */
    private static final int HEAD_BYTES = 4096;

    /** Called on the network thread. */
    interface Receiver {
        /** Whether the frame that starts with these bytes is wanted. */
        boolean wants(BytesRef head, int length) throws IOException;

        /** Takes the frame that it last wanted. */
        void receive(BytesRef frame) throws IOException;
    }

    private enum Part {
        PREFIX,
        HEAD,
        REST,
        SKIPPED
    }

    private final Receiver receiver;
    private final byte[] prefix = new byte[Integer.BYTES];
    private Part part = Part.PREFIX;
    private byte[] bytes = prefix;
    private int filled;
    private int length;
    private int limit = HEAD_BYTES;

    Frames(Receiver receiver) {
        this.receiver = receiver;
    }

    /** Starts a frame, for {@link #finish}. */
    static WireWriter start(MemoryAccount payer) {
        return new WireWriter(payer).writeInt(0);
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
    public void channelRead(ChannelHandlerContext context, Object message) throws IOException {
        ByteBuf input = (ByteBuf) message;
        try {
            while (input.isReadable() && context.channel().isOpen()) {
                int end = part == Part.SKIPPED ? length : bytes.length;
                int count = Math.min(input.readableBytes(), end - filled);
                var _ = part == Part.SKIPPED ? input.skipBytes(count) : input.readBytes(bytes, filled, count);
                filled += count;
                if (filled == end) {
                    endPart();
                }
            }
        } finally {
            input.release();
        }
    }

    private void endPart() throws IOException {
        if (part == Part.PREFIX) {
            length = checkedLength();
            begin(Part.HEAD, new byte[Math.min(length, HEAD_BYTES)]);
            return;
        }
        if (part == Part.HEAD) {
            part = receiver.wants(new BytesRef(bytes), length) ? Part.REST : Part.SKIPPED;
            if (filled < length) {
                bytes = part == Part.REST ? Arrays.copyOf(bytes, length) : bytes;
                return;
            }
        }
        BytesRef frame = part == Part.REST ? new BytesRef(bytes) : null;
        begin(Part.PREFIX, prefix);
        if (frame != null) {
            receiver.receive(frame);
        }
    }

    private void begin(Part next, byte[] into) {
        part = next;
        bytes = into;
        filled = 0;
    }

    private int checkedLength() throws IOException {
        int announced = (int) BitUtil.VH_LE_INT.get(prefix, 0);
        if (announced <= 0 || announced > limit) {
            throw new IOException("a frame of %d bytes is outside the limit of %d".formatted(announced, limit));
        }
        return announced;
    }
}
