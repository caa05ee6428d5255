package io.cleave.engine.schema.format;

import java.io.IOException;
import java.util.Objects;
import org.apache.lucene.codecs.compressing.CompressionMode;
import org.apache.lucene.codecs.compressing.Compressor;
import org.apache.lucene.codecs.compressing.Decompressor;
import org.apache.lucene.index.CorruptIndexException;
import org.apache.lucene.store.DataInput;
import org.apache.lucene.store.IndexInput;
import org.apache.lucene.util.ArrayUtil;
import org.apache.lucene.util.BitUtil;
import org.apache.lucene.util.BytesRef;

/**
 * Lucene's LZ4 blocks, read several times as quickly. Lucene asks the file for each byte of a header and copies each short run
 * with a call of its own, which is a quarter of a plain search. This takes the block in one read and copies by machine words.
 */
final class QuickLz4 extends CompressionMode {
    static final CompressionMode MODE = new QuickLz4();

    /** A copy by words may run this far past its end. */
    private static final int SLACK = 32;

    /** A length of this goes on in further bytes. */
    private static final int LONG_RUN = 15;

    private static final int SHORTEST_MATCH = 4;

    private QuickLz4() {}

    @Override
    public Compressor newCompressor() {
        return CompressionMode.FAST.newCompressor();
    }

    @Override
    public Decompressor newDecompressor() {
        return new BlockReader();
    }

    private static final class BlockReader extends Decompressor {
        /** Leaves the file at the end of the block if all of that is wanted. */
        @Override
        public void decompress(DataInput in, int blockLength, int offset, int length, BytesRef result)
                throws IOException {
            IndexInput file = (IndexInput) in;
            long start = file.getFilePointer();
            int wanted = offset + length;
            // Only the lengths of long runs can make a block larger than what it holds.
            int packed = (int) Math.min(file.length() - start, (long) wanted + blockLength / 127 + SLACK);
            int packedAt = wanted + SLACK;
            result.bytes = ArrayUtil.growNoCopy(result.bytes, packedAt + packed + SLACK);
            file.readBytes(result.bytes, packedAt, packed);
            try {
                file.seek(start + Math.min(packed, unpack(result.bytes, packedAt, wanted) - packedAt));
            } catch (IndexOutOfBoundsException damage) {
                throw new CorruptIndexException("a block of stored fields cannot be unpacked", file, damage);
            }
            result.offset = offset;
            result.length = length;
        }

        @Override
        public Decompressor clone() {
            return this;
        }
    }

    /** Fills the start of the array from the block that lies further on in it, and returns how far it has read. */
    private static int unpack(byte[] bytes, int packedAt, int wanted) {
        int in = packedAt;
        int out = 0;
        do {
            int token = bytes[in++] & 0xFF;
            int literals = token >>> 4;
            if (literals < LONG_RUN) {
                copyWord(bytes, in, out);
                copyWord(bytes, in + Long.BYTES, out + Long.BYTES);
            } else {
                do {
                    literals += bytes[in] & 0xFF;
                } while (bytes[in++] == -1);
                System.arraycopy(bytes, in, bytes, out, Math.min(literals, wanted - out));
            }
            in += literals;
            out += literals;
            if (out >= wanted) {
                break;
            }
            int distance = (short) BitUtil.VH_LE_SHORT.get(bytes, in) & 0xFFFF;
            in += Short.BYTES;
            int matched = token & LONG_RUN;
            if (matched == LONG_RUN) {
                do {
                    matched += bytes[in] & 0xFF;
                } while (bytes[in++] == -1);
            }
            int end = Math.min(wanted, out + matched + SHORTEST_MATCH);
            repeat(bytes, Objects.checkIndex(out - distance, out), out, end);
            out = end;
        } while (out < wanted);
        return in;
    }

    /** The two ranges may overlap, which repeats a pattern. */
    private static void repeat(byte[] bytes, int from, int to, int end) {
        if (to - from < Long.BYTES) {
            while (to < end) {
                bytes[to++] = bytes[from++];
            }
            return;
        }
        do {
            copyWord(bytes, from, to);
            copyWord(bytes, from + Long.BYTES, to + Long.BYTES);
            from += 2 * Long.BYTES;
            to += 2 * Long.BYTES;
        } while (to < end);
    }

    private static void copyWord(byte[] bytes, int from, int to) {
        BitUtil.VH_LE_LONG.set(bytes, to, (long) BitUtil.VH_LE_LONG.get(bytes, from));
    }
}
