package io.cleave.node.coordination.ingest;

import io.cleave.engine.support.wire.Codec;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** A document before or after a pipeline. */
public record Incoming(
        String index, @Nullable String id, @Nullable String routing, BytesRef source) {
    static final Codec<Incoming> CODEC = new Codec<>(
            (out, document) -> out.writeString(document.index)
                    .writeOptional(document.id, WireWriter::writeString)
                    .writeOptional(document.routing, WireWriter::writeString)
                    .writeBytes(document.source),
            in -> new Incoming(
                    in.readString(),
                    in.readOptional(WireReader::readString),
                    in.readOptional(WireReader::readString),
                    in.readBytes()));
}
