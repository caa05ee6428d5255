package io.cleave.engine.search.segment;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.lucene.document.LongPoint;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.DocValuesSkipper;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.PointValues;

/** The least and greatest value of a field in each reader, kept until the reader closes. A wide search asks them all. */
public final class FieldRanges {
    /** The values of a numeric field. It is empty if the least is above the greatest. */
    public record Extent(String field, long least, long greatest) {}

    /** For each reader only the field that was asked for last, since a collection is nearly always searched by one time. */
    private final Map<DirectoryReader, Extent> known = new ConcurrentHashMap<>();

    /** The caller holds a reference to the reader. */
    public Extent of(DirectoryReader core, String field) throws IOException {
        Extent extent = known.get(core);
        if (extent == null || !extent.field.equals(field)) {
            extent = read(core, field);
            if (core.getReaderCacheHelper() != null && known.put(core, extent) == null) {
                core.getReaderCacheHelper().addClosedListener(_ -> known.remove(core));
            }
        }
        return extent;
    }

    private static Extent read(DirectoryReader core, String field) throws IOException {
        long least = Long.MAX_VALUE;
        long greatest = Long.MIN_VALUE;
        for (LeafReaderContext leaf : core.leaves()) {
            PointValues values = leaf.reader().getPointValues(field);
            DocValuesSkipper sparse = values == null ? leaf.reader().getDocValuesSkipper(field) : null;
            if (values != null) {
                least = Math.min(least, LongPoint.decodeDimension(values.getMinPackedValue(), 0));
                greatest = Math.max(greatest, LongPoint.decodeDimension(values.getMaxPackedValue(), 0));
            } else if (sparse != null) {
                least = Math.min(least, sparse.minValue());
                greatest = Math.max(greatest, sparse.maxValue());
            } else if (leaf.reader().getFieldInfos().fieldInfo(field) != null) {
                // It has values that are not indexed, which could be any.
                return new Extent(field, Long.MIN_VALUE, Long.MAX_VALUE);
            }
        }
        return new Extent(field, least, greatest);
    }
}
