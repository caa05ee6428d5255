package io.cleave.engine.schema.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.lucene.codecs.compressing.CompressionMode;
import org.apache.lucene.codecs.compressing.Compressor;
import org.apache.lucene.index.CorruptIndexException;
import org.apache.lucene.store.ByteBuffersDataInput;
import org.apache.lucene.store.ByteBuffersDataOutput;
import org.apache.lucene.store.ByteBuffersIndexInput;
import org.apache.lucene.store.IndexInput;
import org.apache.lucene.util.BytesRef;

class QuickLz4Test {
    /** Runs of every kind: random ones, repeats of near and far bytes, and short and very long ones. */
    private static byte[] block(Random random) {
        byte[] block = new byte[random.nextInt(random.nextBoolean() ? 40 : 13_000)];
        int longest = List.of(8, 40, 3000).get(random.nextInt(3));
        for (int at = 0; at < block.length; ) {
            int end = Math.min(block.length, at + 1 + random.nextInt(longest));
            int distance = at == 0 || random.nextInt(3) == 0
                    ? 0
                    : 1 + random.nextInt(random.nextBoolean() ? at : Math.min(at, 20));
            for (; at < end; at++) {
                block[at] = distance == 0 ? (byte) random.nextInt() : block[at - distance];
            }
        }
        return block;
    }

    private static byte[] packed(byte[]... blocks) throws IOException {
        ByteBuffersDataOutput out = new ByteBuffersDataOutput();
        try (Compressor compressor = CompressionMode.FAST.newCompressor()) {
            for (byte[] block : blocks) {
                compressor.compress(new ByteBuffersDataInput(List.of(ByteBuffer.wrap(block))), out);
            }
        }
        return out.toArrayCopy();
    }

    private static IndexInput file(byte[] bytes) {
        return new ByteBuffersIndexInput(new ByteBuffersDataInput(List.of(ByteBuffer.wrap(bytes))), "blocks");
    }

    @Property(seed = "7", tries = 5000)
    void readsAnyPartOfWhatLuceneHasPacked(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        byte[] first = block(random);
        byte[] second = block(random);
        IndexInput file = file(packed(first, second));
        int offset = random.nextInt(second.length + 1);
        int length = random.nextInt(second.length - offset + 1);
        BytesRef result = new BytesRef();

        QuickLz4.MODE.newDecompressor().decompress(file, first.length, 0, first.length, result);
        assertThat(result).isEqualTo(new BytesRef(first));
        QuickLz4.MODE.newDecompressor().decompress(file, second.length, offset, length, result);
        assertThat(result).isEqualTo(new BytesRef(second, offset, length));
    }

    @Example
    void callsAMatchBeforeTheStartOfTheBlockDamage() {
        IndexInput file = file(new byte[] {0x10, 'a', 9, 0, 0x50, 'b', 'c', 'd', 'e', 'f'});

        assertThatThrownBy(() -> QuickLz4.MODE.newDecompressor().decompress(file, 10, 0, 10, new BytesRef()))
                .isInstanceOf(CorruptIndexException.class);
    }
}
