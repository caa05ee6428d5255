package io.cleave.node.search;

import io.cleave.node.dsl.Options;
import io.cleave.node.wire.Codec;
import io.cleave.node.wire.WireReader;
import io.cleave.node.wire.WireWriter;
import java.util.Base64;
import java.util.zip.CRC32C;
import org.apache.lucene.util.BytesRef;

/** The ids of scrolls and points in time: a format version and a message, in base 64. */
final class OpaqueIds {
    private static final byte VERSION = 1;

    private OpaqueIds() {}

    static <T> String encode(Codec<T> codec, T value) {
        WireWriter out = new WireWriter().writeByte(VERSION);
        codec.write(out, value);
        BytesRef bytes = out.toBytes();
        out.writeInt(checksum(bytes.bytes, bytes.length));
        return Base64.getUrlEncoder().withoutPadding().encodeToString(BytesRef.deepCopyOf(out.toBytes()).bytes);
    }

    static <T> T decode(Codec<T> codec, String id) {
        try {
            byte[] bytes = Base64.getUrlDecoder().decode(id);
            int end = bytes.length - Integer.BYTES;
            if (end > 0
                    && bytes[0] == VERSION
                    && new WireReader(new BytesRef(bytes, end, Integer.BYTES)).readInt() == checksum(bytes, end)) {
                return codec.read(new WireReader(new BytesRef(bytes, 1, end - 1)));
            }
        } catch (IllegalArgumentException | IndexOutOfBoundsException | ArithmeticException _) {
            // Refused below, in the same words as a wrong checksum.
        }
        throw Options.illegal("Cannot parse the scroll or point in time id [%.60s]".formatted(id));
    }

    private static int checksum(byte[] bytes, int length) {
        CRC32C checksum = new CRC32C();
        checksum.update(bytes, 0, length);
        return (int) checksum.getValue();
    }
}
