package io.cleave.engine.schema.format;

import org.apache.lucene.codecs.FilterCodec;
import org.apache.lucene.codecs.StoredFieldsFormat;
import org.apache.lucene.codecs.compressing.CompressionMode;
import org.apache.lucene.codecs.lucene104.Lucene104Codec;
import org.apache.lucene.codecs.lucene90.compressing.Lucene90CompressingStoredFieldsFormat;
import org.apache.lucene.util.Version;

/**
 * Lucene's default formats, with stored fields in small blocks: a search fetches scattered documents, and pays for the
 * whole block of each. Segments name their codec, so another choice of formats needs another class and name.
 */
public final class CleaveCodec extends FilterCodec {
    public static final String LUCENE_VERSION = Version.LATEST.toString();
    private static final int BLOCK_BYTES = 6 * 1024;
    private static final int BLOCK_DOCUMENTS = 128;
    private static final int INDEX_BLOCK_SHIFT = 10;

    private final StoredFieldsFormat storedFields = new Lucene90CompressingStoredFieldsFormat(
            "Cleave1StoredFields", CompressionMode.FAST, BLOCK_BYTES, BLOCK_DOCUMENTS, INDEX_BLOCK_SHIFT);

    public CleaveCodec() {
        super("Cleave1", new Lucene104Codec());
    }

    @Override
    public StoredFieldsFormat storedFieldsFormat() {
        return storedFields;
    }
}
