package io.cleave.engine.schema.mapping;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.util.List;
import org.apache.lucene.index.IndexableField;
import org.jspecify.annotations.Nullable;

/**
 * A document as Lucene takes it.
 *
 * @param block its nested documents, and then the root. Each is a list of fields to which the caller may add.
 * @param heldBytes about the memory of the block itself
 * @param indexingBytes at most the memory that indexing it takes
 */
public record ParsedDocument(
        List<List<IndexableField>> block, long heldBytes, long indexingBytes, boolean needsRouting) {
    /** What a delete has. */
    public static final ParsedDocument NOTHING = new ParsedDocument(List.of(), 0, 0, false);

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
