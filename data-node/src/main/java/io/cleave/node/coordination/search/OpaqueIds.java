package io.cleave.node.coordination.search;

import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.wire.Codec;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import io.cleave.node.coordination.access.Caller;
import java.util.Base64;
import org.apache.lucene.util.BytesRef;

/**
 * The ids of scrolls and points in time: a format version and a message in base 64, sealed for the caller. An id names
 * collections and filters, so nobody else may use it, and its holder must not be able to change it.
 */
public final class OpaqueIds {
    private static final byte VERSION = 1;

    private OpaqueIds() {}

    public static <T> String encode(Codec<T> codec, T value) {
        WireWriter out = new WireWriter().writeByte(VERSION);
        codec.write(out, value);
        return Caller.current()
                .seal(Base64.getUrlEncoder().withoutPadding().encodeToString(BytesRef.deepCopyOf(out.toBytes()).bytes));
    }

    public static <T> T decode(Codec<T> codec, String id) {
        String message = Caller.current().unseal(id);
        byte[] bytes = message == null ? new byte[0] : Base64.getUrlDecoder().decode(message);
        if (bytes.length == 0 || bytes[0] != VERSION) {
            throw Options.illegal(
                    "Cannot parse the scroll or point in time id [%.60s], or it was opened by another user or under other roles"
                            .formatted(id));
        }
        return codec.read(new WireReader(new BytesRef(bytes, 1, bytes.length - 1)));
    }
}
