package io.cleave.engine.schema.format;

import java.util.Set;
import java.util.function.Function;
import org.apache.lucene.codecs.compressing.CompressionMode;

/** The codec of a collection of logs. Their sources are many, alike and seldom fetched, so it compresses them harder. */
public final class LogsCodec extends CleaveCodec {
    private static final int BLOCK_BYTES = 16 * 1024;
    private static final int BLOCK_DOCUMENTS = 256;

    /** Those of a core's own fields that count up. */
    private static final Set<String> COUNTERS = Set.of(MetaFields.SEQ_NO, IdColumns.SERIAL);

    /** For reading. */
    public LogsCodec() {
        this(_ -> FieldFormats.DEFAULT);
    }

    public LogsCodec(Function<String, FieldFormats> formats) {
        super(
                "CleaveLogs1",
                field -> COUNTERS.contains(field) ? FieldFormats.PACKED : formats.apply(field),
                CompressionMode.HIGH_COMPRESSION,
                BLOCK_BYTES,
                BLOCK_DOCUMENTS);
    }
}
