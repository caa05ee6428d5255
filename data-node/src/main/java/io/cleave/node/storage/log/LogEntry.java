package io.cleave.node.storage.log;

import io.cleave.engine.support.wire.Codec;
import org.apache.lucene.util.BytesRef;

/** What a log holds at one position. */
public record LogEntry(long position, long epoch, BytesRef body) {
    public static final Codec<LogEntry> CODEC = new Codec<>(
            (out, entry) ->
                    out.writeNumber(entry.position).writeLong(entry.epoch).writeBytes(entry.body),
            in -> new LogEntry(in.readNumber(), in.readLong(), in.readBytes()));
}
