package io.cleave.node.cluster.config;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.handler.stream.ChunkedInput;
import io.netty.handler.stream.ChunkedWriteHandler;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Hands large messages to the socket a slice at a time. Netty copies whatever it is given into direct memory at once,
 * so peers that read slowly would otherwise use up what every connection needs. A peer that stops reading is dropped.
 */
final class PacedWrites extends ChunkedWriteHandler {
    static final int SLICE_BYTES = 256 << 10;
    private static final int STALL_SECONDS = 60;

    @Override
    public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) throws Exception {
        if (message instanceof ByteBuf bytes
                && (bytes.readableBytes() > SLICE_BYTES || !context.channel().isWritable())) {
            Slices slices = new Slices(bytes);
            watch(context, slices, -1);
            super.write(context, slices, promise.unvoid());
        } else {
            super.write(context, message, promise);
        }
    }

    private static void watch(ChannelHandlerContext context, Slices slices, long seen) {
        slices.watch = context.executor()
                .schedule(
                        () -> {
                            if (slices.progress() == seen) {
                                var _ = context.close();
                            } else {
                                watch(context, slices, slices.progress());
                            }
                        },
                        STALL_SECONDS / 2,
                        TimeUnit.SECONDS);
    }

    private static final class Slices implements ChunkedInput<ByteBuf> {
        private final ByteBuf bytes;
        private final int length;
        private @Nullable Future<?> watch;

        Slices(ByteBuf bytes) {
            this.bytes = bytes;
            this.length = bytes.readableBytes();
        }

        @Override
        public ByteBuf readChunk(ByteBufAllocator allocator) {
            return bytes.readRetainedSlice(Math.min(SLICE_BYTES, bytes.readableBytes()));
        }

        @Override
        @Deprecated
        @SuppressWarnings("InlineMeSuggester")
        public ByteBuf readChunk(ChannelHandlerContext context) {
            return readChunk(context.alloc());
        }

        @Override
        public boolean isEndOfInput() {
            return !bytes.isReadable();
        }

        @Override
        public long length() {
            return length;
        }

        @Override
        public long progress() {
            return (long) length - bytes.readableBytes();
        }

        /** Netty calls it twice when a connection ends during the last slice. */
        @Override
        public void close() {
            if (watch != null) {
                watch.cancel(false);
                watch = null;
                bytes.release();
            }
        }
    }
}
