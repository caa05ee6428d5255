package io.cleave.engine.schema.mapping;

import java.util.List;
import org.apache.lucene.index.IndexableField;

/**
 * A document as Lucene takes it.
 *
 * @param block its nested documents, and then the root. Each is a list of fields to which the caller may add.
 * @param heldBytes about the memory of the block itself
 * @param indexingBytes at most the memory that indexing it takes
 */
public record ParsedDocument(List<List<IndexableField>> block, long heldBytes, long indexingBytes) {
    /** What a delete has. */
    public static final ParsedDocument NOTHING = new ParsedDocument(List.of(), 0, 0);
}
