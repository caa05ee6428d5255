package io.cleave.engine.schema.mapping;

import io.cleave.engine.schema.format.CleaveCodec;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.util.BytesRef;

/**
 * What a core needs of a collection's mapping. It follows the mapping as that changes, and any thread may call it.
 *
 */
public interface Indexing {
    /** Finds the one of each collection. */
    @FunctionalInterface
    interface Source {
        Indexing of(String collectionId);
    }

    Analyzer analyzer();

    CleaveCodec codec();

    /** The fields and objects of the mapping. */
    int fieldCount();

    /**
     * Parses a new document. If it needs fields that the mapping lacks, it first has them committed, and so may block.
     *
     * @throws io.cleave.model.error.CleaveException if the mapping refuses the document
     */
    ParsedDocument parse(BytesRef source);

    /** Parses a document that an earlier version of the mapping accepted. It refuses nothing and commits nothing. */
    ParsedDocument parseAccepted(BytesRef source);
}
