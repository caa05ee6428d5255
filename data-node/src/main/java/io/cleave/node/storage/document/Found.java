package io.cleave.node.storage.document;

import io.cleave.engine.schema.format.Stamp;
import io.cleave.engine.schema.format.StoredDocument;
import io.cleave.engine.support.wire.Codec;

/** A document as the last acknowledged write left it. */
public record Found(StoredDocument document, Stamp stamp) {
    public static final Codec<Found> CODEC = new Codec<>(
            (out, found) -> {
                StoredDocument.CODEC.write(out, found.document);
                Stamp.CODEC.write(out, found.stamp);
            },
            in -> new Found(StoredDocument.CODEC.read(in), Stamp.CODEC.read(in)));
}
