package io.cleave.engine.schema.mapping;

import io.cleave.engine.schema.format.Key;
import io.cleave.engine.schema.format.MetaFields;
import io.cleave.engine.schema.format.Stamp;
import io.cleave.engine.schema.format.StoredDocument;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.util.List;
import org.apache.lucene.index.IndexableField;
import org.jspecify.annotations.Nullable;

/**
 * A document as Lucene takes it.
 *
 * @param block its nested documents, and then the root. Each is a list of fields.
 * @param heldBytes about the memory of the block itself
 * @param indexingBytes at most the memory that indexing it takes
 */
public record ParsedDocument(
        List<List<IndexableField>> block, long heldBytes, long indexingBytes, boolean needsRouting, IndexMode mode) {
    /** What a delete has. */
    public static final ParsedDocument NOTHING = new ParsedDocument(List.of(), 0, 0, false, IndexMode.STANDARD);

    /** Adds what a core keeps of each document, once, and returns the block. */
    public List<List<IndexableField>> complete(Key key, Stamp stamp, StoredDocument.Encoded stored) {
        MetaFields.addTo(block, key, stamp, stored, mode == IndexMode.LOGSDB);
        return block;
    }

    /** This document, unless it is a child that its routing would not put with its parent. */
    public ParsedDocument routedBy(@Nullable String routing) {
        if (needsRouting && routing == null) {
            throw new CleaveException(
                    ErrorCode.DOCUMENT_PARSING,
                    "[routing] is missing for a child in a join field: give that of its parent");
        }
        return this;
    }
}
