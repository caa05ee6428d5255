package io.cleave.engine.schema.format;

import io.cleave.engine.support.wire.Codec;
import java.io.IOException;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.NumericDocValues;

/** The numbers that a write gives a document. They stay with it across shards. */
public record Stamp(long version, long seqNo, long term) {
    public static final Codec<Stamp> CODEC = new Codec<>(
            (out, stamp) ->
                    out.writeNumber(stamp.version).writeNumber(stamp.seqNo).writeNumber(stamp.term),
            in -> new Stamp(in.readNumber(), in.readNumber(), in.readNumber()));

    public static Stamp read(LeafReader segment, int rootDoc) throws IOException {
        return new Stamp(
                value(segment, MetaFields.VERSION, rootDoc),
                value(segment, MetaFields.SEQ_NO, rootDoc),
                value(segment, MetaFields.TERM, rootDoc));
    }

    private static long value(LeafReader segment, String field, int doc) throws IOException {
        NumericDocValues values = DocValues.getNumeric(segment, field);
        if (!values.advanceExact(doc)) {
            throw new IllegalStateException("document %d of %s has no %s".formatted(doc, segment, field));
        }
        return values.longValue();
    }
}
