package io.cleave.engine.schema.format;

import io.cleave.engine.support.wire.Codec;
import io.cleave.model.hash.HashRange;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.apache.lucene.index.Term;
import org.apache.lucene.util.BitUtil;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** What counts as one document, in any layout: its id and its routing hash together. */
public record Key(String id, int hash) {
    public static final Codec<Key> CODEC = new Codec<>(
            (out, key) -> out.writeString(key.id).writeInt(key.hash), in -> new Key(in.readString(), in.readInt()));

    /** Ends the id in the term of a key with custom routing. No UTF-8 text holds this byte. */
    private static final byte ROUTED = (byte) 0xFF;

    public static Key of(String id, @Nullable String routing) {
        return new Key(id, HashRange.hash(routing == null ? id : routing));
    }

    /** Starts the term of every key with this id and custom routing. Without such routing, the term is the id. */
    public static BytesRef routedPrefix(String id) {
        byte[] text = id.getBytes(StandardCharsets.UTF_8);
        byte[] prefix = Arrays.copyOf(text, text.length + 1);
        prefix[text.length] = ROUTED;
        return new BytesRef(prefix);
    }

    /** The id within the bytes of a key. */
    public static BytesRef idOf(BytesRef term) {
        int routed = term.length - Integer.BYTES - 1;
        return routed >= 0 && term.bytes[term.offset + routed] == ROUTED
                ? new BytesRef(term.bytes, term.offset, routed)
                : term;
    }

    public Term term() {
        return new Term(MetaFields.KEY, bytes());
    }

    /** The bytes of {@link #term}. */
    public BytesRef bytes() {
        if (hash == HashRange.hash(id)) {
            return new BytesRef(id.getBytes(StandardCharsets.UTF_8));
        }
        BytesRef prefix = routedPrefix(id);
        byte[] term = Arrays.copyOf(prefix.bytes, prefix.length + Integer.BYTES);
        BitUtil.VH_LE_INT.set(term, prefix.length, hash);
        return new BytesRef(term);
    }

    public boolean isIn(HashRange range) {
        return range.contains(hash, id);
    }

    /** The key that has these {@link #bytes}. */
    public static Key of(BytesRef term) {
        BytesRef id = idOf(term);
        String text = id.utf8ToString();
        return id.length == term.length
                ? of(text, null)
                : new Key(text, (int) BitUtil.VH_LE_INT.get(term.bytes, term.offset + id.length + 1));
    }
}
