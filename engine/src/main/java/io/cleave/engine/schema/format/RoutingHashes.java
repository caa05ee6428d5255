package io.cleave.engine.schema.format;

import io.cleave.model.hash.HashRange;
import java.io.IOException;
import org.apache.lucene.index.CorruptIndexException;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.NumericDocValues;

/** The routing hash of each Lucene document of one segment, whether it is kept or follows from the id. Documents must be asked for in order. */
public final class RoutingHashes {
    private final NumericDocValues kept;
    private final IdColumns ids;

    public RoutingHashes(LeafReader segment) throws IOException {
        kept = DocValues.getNumeric(segment, MetaFields.HASH);
        ids = new IdColumns(segment);
    }

    public int of(int doc) throws IOException {
        if (kept.advanceExact(doc)) {
            return (int) kept.longValue();
        }
        String id = ids.idOf(doc);
        if (id == null) {
            throw new CorruptIndexException("document %d has no routing hash".formatted(doc), kept.toString());
        }
        return HashRange.hash(id);
    }
}
