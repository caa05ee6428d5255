package io.cleave.node.storage.folder;

import io.cleave.engine.support.wire.Codec;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import io.cleave.node.storage.ledger.Ledger;
import java.io.IOException;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import org.apache.lucene.util.BytesRef;

/**
 * What a Lucene commit says of the log, in its user data.
 *
 * @param position the commit holds every write up to here, so replay starts after it
 * @param ledger covers every entry up to the position, and maybe some committed ones after it
 */
public record CommitMark(long position, Ledger ledger) {
    public static final Codec<CommitMark> CODEC = new Codec<>(
            (out, mark) -> Ledger.CODEC.write(out.writeNumber(mark.position), mark.ledger),
            in -> new CommitMark(in.readNumber(), Ledger.CODEC.read(in)));

    private static final String KEY = "cleave.mark";
    private static final String FORMAT_KEY = "cleave.format";
    private static final String FORMAT = "1";

    public static CommitMark from(Map<String, String> userData) throws IOException {
        String mark = userData.get(KEY);
        if (mark == null || !FORMAT.equals(userData.get(FORMAT_KEY))) {
            throw new IOException(
                    "the commit has format %s, and this release reads %s".formatted(userData.get(FORMAT_KEY), FORMAT));
        }
        return CODEC.read(new WireReader(new BytesRef(Base64.getDecoder().decode(mark))));
    }

    /** The user data without its mark, which can be large and means nothing to another core. */
    static Map<String, String> removeFrom(Map<String, String> userData) {
        Map<String, String> rest = new HashMap<>(userData);
        rest.remove(KEY);
        return rest;
    }

    /** The user data with this mark in place of any other. */
    public Map<String, String> addTo(Map<String, String> userData) {
        WireWriter out = new WireWriter();
        CODEC.write(out, this);
        Map<String, String> marked = new HashMap<>(userData);
        marked.put(FORMAT_KEY, FORMAT);
        marked.put(KEY, Base64.getEncoder().encodeToString(BytesRef.deepCopyOf(out.toBytes()).bytes));
        return marked;
    }
}
