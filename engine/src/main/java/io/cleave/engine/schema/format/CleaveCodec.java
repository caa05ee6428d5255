package io.cleave.engine.schema.format;

import static java.util.Objects.requireNonNullElse;

import java.util.function.Function;
import org.apache.lucene.codecs.DocValuesFormat;
import org.apache.lucene.codecs.FilterCodec;
import org.apache.lucene.codecs.KnnVectorsFormat;
import org.apache.lucene.codecs.PostingsFormat;
import org.apache.lucene.codecs.StoredFieldsFormat;
import org.apache.lucene.codecs.compressing.CompressionMode;
import org.apache.lucene.codecs.lucene104.Lucene104Codec;
import org.apache.lucene.codecs.lucene90.compressing.Lucene90CompressingStoredFieldsFormat;
import org.apache.lucene.util.Version;

/**
 * Lucene's default formats, with stored fields in small blocks: a search fetches scattered documents, and pays for the
 * whole block of each. Segments name their codec, so another choice for anything but a single field needs another class and name.
 */
public sealed class CleaveCodec extends FilterCodec permits LogsCodec {
    public static final String LUCENE_VERSION = Version.LATEST.toString();
    private static final int BLOCK_BYTES = 6 * 1024;
    private static final int BLOCK_DOCUMENTS = 128;
    private static final int INDEX_BLOCK_SHIFT = 10;

    private final StoredFieldsFormat storedFields;

    /** For reading, where each segment says which formats its fields have. */
    public CleaveCodec() {
        this(_ -> FieldFormats.DEFAULT);
    }

    /** For writing, with the formats of each field by its name. */
    public CleaveCodec(Function<String, FieldFormats> formats) {
        this("Cleave1", formats, QuickLz4.MODE, BLOCK_BYTES, BLOCK_DOCUMENTS);
    }

    CleaveCodec(
            String name,
            Function<String, FieldFormats> formats,
            CompressionMode compression,
            int blockBytes,
            int blockDocuments) {
        super(name, new Lucene104Codec() {
            @Override
            public PostingsFormat getPostingsFormatForField(String field) {
                return requireNonNullElse(formats.apply(field).postings(), super.getPostingsFormatForField(field));
            }

            @Override
            public DocValuesFormat getDocValuesFormatForField(String field) {
                return requireNonNullElse(formats.apply(field).docValues(), super.getDocValuesFormatForField(field));
            }

            @Override
            public KnnVectorsFormat getKnnVectorsFormatForField(String field) {
                return requireNonNullElse(formats.apply(field).vectors(), super.getKnnVectorsFormatForField(field));
            }
        });
        storedFields = new Lucene90CompressingStoredFieldsFormat(
                name + "StoredFields", compression, blockBytes, blockDocuments, INDEX_BLOCK_SHIFT);
    }

    @Override
    public StoredFieldsFormat storedFieldsFormat() {
        return storedFields;
    }
}
