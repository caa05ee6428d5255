package io.cleave.engine.schema.format;

import io.cleave.engine.schema.format.packed.PackedNumbersFormat;
import org.apache.lucene.codecs.DocValuesFormat;
import org.apache.lucene.codecs.KnnVectorsFormat;
import org.apache.lucene.codecs.PostingsFormat;
import org.jspecify.annotations.Nullable;

/**
 * The Lucene formats that a field chooses. Null stands for Lucene's default. A segment names the format of each of its fields,
 * so a format must be registered with Lucene's service loader, and keep its name for as long as such segments may exist.
 */
public record FieldFormats(
        @Nullable PostingsFormat postings,
        @Nullable DocValuesFormat docValues,
        @Nullable KnnVectorsFormat vectors) {
    public static final FieldFormats DEFAULT = new FieldFormats(null, null, null);

    /** For the whole numbers of logs. */
    public static final FieldFormats PACKED = new FieldFormats(null, PackedNumbersFormat.INSTANCE, null);
}
