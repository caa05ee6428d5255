package io.cleave.node.storage.ledger;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.schema.format.Key;
import io.cleave.engine.schema.format.Stamp;
import io.cleave.engine.schema.format.StoredDocument;
import io.cleave.engine.support.wire.Codec;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/**
 * The state that a write left one document in. It replaces whatever was there, so applying it twice is harmless.
 *
 * @param source null if the document was deleted
 */
public record Change(
        Key key, @Nullable String routing, @Nullable BytesRef source, AppliedWrite outcome) {
    public static final Codec<Change> CODEC = new Codec<>(
            (out, change) -> {
                Key.CODEC.write(out, change.key);
                out.writeOptional(change.routing, WireWriter::writeString)
                        .writeOptional(change.source, WireWriter::writeBytes);
                AppliedWrite.CODEC.write(out, change.outcome);
            },
            in -> new Change(
                    Key.CODEC.read(in),
                    in.readOptional(WireReader::readString),
                    in.readOptional(WireReader::readBytes),
                    AppliedWrite.CODEC.read(in)));

    public Stamp stamp() {
        return outcome.stamp();
    }

    /** About how much room it takes, in the log or on the heap. */
    public int weight() {
        return 64 + key.id().length() + (source == null ? 0 : source.length);
    }

    /** The document that the change stores, which must be no delete. */
    public StoredDocument document() {
        return new StoredDocument(key.id(), routing, requireNonNull(source));
    }

    public Change withSource(BytesRef source) {
        return new Change(key, routing, source, outcome);
    }
}
